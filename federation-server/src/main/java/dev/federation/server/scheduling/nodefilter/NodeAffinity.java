package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.NodeSelector;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.NodeRule;
import dev.federation.server.scheduling.model.NodeTable;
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
        public BitSet acceptedIn(NodeTable nodes) {
            BitSet slots = nodes.matching(selector.labels());
            BitSet ofSomeTerm = new BitSet();
            for (NodeSelector.Term term : selector.terms()) {
                BitSet ofTerm = nodes.matching(term.labels());
                if (!term.names().isEmpty() || term.labels().requirements().isEmpty()) {
                    nodes.retain(ofTerm, this::accepts);
                }
                ofSomeTerm.or(ofTerm);
            }
            if (!selector.terms().isEmpty()) {
                slots.and(ofSomeTerm);
            }
            return slots;
        }
    }
}
