package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.Taint;
import dev.federation.api.facts.Toleration;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeRule;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.model.RuleCount;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** A pod must tolerate each of a node's {@code NoSchedule} and {@code NoExecute} taints. */
final class TaintToleration implements NodeFilter {

    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        Tolerated rule = new Tolerated(pod.template().tolerations());
        return new CachedCheck(
                cluster,
                rule,
                (failing, failures) -> rule.forEachRepelling(cluster.nodes(), (taint, slots) -> {
                    BitSet repelled = (BitSet) slots.clone();
                    repelled.and(failing);
                    failures.count("Untolerated taint " + taint, repelled.cardinality());
                }));
    }

    record Tolerated(List<Toleration> tolerations) implements NodeRule {

        @Override
        public boolean accepts(NodeFact node) {
            return node.taints().isEmpty() || firstRepelling(node.taints()).isEmpty();
        }

        @Override
        public boolean isLarge() {
            return tolerations.size() > RuleCount.ORDINARY;
        }

        @Override
        public BitSet acceptedIn(NodeTable nodes) {
            BitSet accepted = nodes.slots();
            forEachRepelling(nodes, (taint, slots) -> accepted.andNot(slots));
            return accepted;
        }

        /** Visits the nodes that are not tolerated, with the first taint that repels. */
        void forEachRepelling(NodeTable nodes, BiConsumer<Taint, BitSet> action) {
            nodes.byTaints()
                    .forEach((taints, slots) -> firstRepelling(taints).ifPresent(taint -> action.accept(taint, slots)));
        }

        private Optional<Taint> firstRepelling(List<Taint> taints) {
            return taints.stream().filter(taint -> taint.repels(tolerations)).findFirst();
        }
    }
}
