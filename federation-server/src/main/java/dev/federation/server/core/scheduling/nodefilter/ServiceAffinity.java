package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.facts.NodeSelector;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeRule;
import java.util.List;

/** A node must have the label values that service affinity pins the pod to. The member gets them as node affinity. */
final class ServiceAffinity implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        LabelSelector pinned = pod.template().pinned();
        return pinned.requirements().isEmpty()
                ? NodeCheck.PASS
                : new CachedCheck(
                        cluster, rule(pod), "Node is not where the Service's pods are: " + Selectors.format(pinned));
    }

    static NodeRule rule(IncomingPod pod) {
        return new NodeAffinity.Selected(new NodeSelector(pod.template().pinned(), List.of()));
    }
}
