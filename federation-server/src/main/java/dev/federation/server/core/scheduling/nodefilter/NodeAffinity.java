package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.label.Requirement;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeRule;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.model.RuleCount;
import java.util.BitSet;

/** A node must match the pod's {@code nodeSelector} and its required node affinity. */
final class NodeAffinity implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        NodeSelector selector = pod.template().nodeSelector();
        return selector.equals(NodeSelector.ANY)
                ? NodeCheck.PASS
                : new CachedCheck(
                        cluster, new Selected(selector), "Node does not match the pod's node selector or affinity");
    }

    record Selected(NodeSelector selector) implements NodeRule {
        @Override
        public boolean accepts(NodeFact node) {
            return selector.matches(node);
        }

        @Override
        public boolean isLarge() {
            return RuleCount.of(selector) > RuleCount.ORDINARY;
        }

        @Override
        public BitSet acceptedIn(NodeTable nodes) {
            BitSet slots = nodes.matching(selector.labels());
            BitSet ofSomeTerm = new BitSet();
            for (NodeSelector.Term term : selector.terms()) {
                BitSet ofTerm = nodes.matching(term.labels());
                term.names().forEach(name -> retainByName(ofTerm, name, nodes));
                if (!term.names().isEmpty() || !term.labels().requirements().isEmpty()) {
                    ofSomeTerm.or(ofTerm);
                }
            }
            if (!selector.terms().isEmpty()) {
                slots.and(ofSomeTerm);
            }
            return slots;
        }

        private static void retainByName(BitSet slots, Requirement name, NodeTable nodes) {
            BitSet listed = new BitSet();
            name.values().stream()
                    .mapToInt(nodes::slotOf)
                    .filter(slot -> slot >= 0)
                    .forEach(listed::set);
            switch (name.operator()) {
                case IN -> slots.and(listed);
                case NOT_IN -> slots.andNot(listed);
                default -> nodes.retain(slots, node -> name.accepts(node.name()));
            }
        }
    }
}
