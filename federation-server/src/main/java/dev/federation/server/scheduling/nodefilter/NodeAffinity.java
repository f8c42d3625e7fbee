package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.NodeSelector;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.NodeRule;

/** A node must match the pod's {@code nodeSelector} and its required node affinity. */
final class NodeAffinity implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        NodeSelector selector = pod.template().nodeSelector();
        return selector.equals(NodeSelector.ANY)
                ? NodeCheck.PASS
                : new CachedCheck(
                        cluster,
                        new Selected(selector),
                        node -> "Node does not match the pod's node selector or affinity");
    }

    record Selected(NodeSelector selector) implements NodeRule {
        @Override
        public boolean accepts(NodeFact node) {
            return selector.matches(node);
        }
    }
}
