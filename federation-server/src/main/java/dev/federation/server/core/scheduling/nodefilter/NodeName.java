package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;

/** A pod that names its node goes nowhere else. */
final class NodeName implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        String name = pod.template().nodeName();
        if (name.isEmpty()) {
            return NodeCheck.PASS;
        }
        int named = cluster.nodes().slotOf(name);
        return NodeCheck.of(slot -> slot == named, "Node is not " + name + ", the pod's nodeName");
    }
}
