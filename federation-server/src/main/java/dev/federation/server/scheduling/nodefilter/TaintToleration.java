package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.Taint;
import dev.federation.api.facts.Toleration;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.NodeRule;
import java.util.List;
import java.util.Optional;

/** A pod must tolerate each of a node's {@code NoSchedule} and {@code NoExecute} taints. */
final class TaintToleration implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        Tolerated rule = new Tolerated(pod.template().tolerations());
        return new CachedCheck(
                cluster,
                rule,
                node -> "Untolerated taint " + rule.firstRepelling(node).orElseThrow());
    }

    record Tolerated(List<Toleration> tolerations) implements NodeRule {
        @Override
        public boolean accepts(NodeFact node) {
            return node.taints().isEmpty() || firstRepelling(node).isEmpty();
        }

        Optional<Taint> firstRepelling(NodeFact node) {
            return node.taints().stream()
                    .filter(taint -> taint.repels(tolerations))
                    .findFirst();
        }
    }
}
