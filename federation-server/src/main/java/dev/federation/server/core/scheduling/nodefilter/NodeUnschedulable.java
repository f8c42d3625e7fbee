package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.facts.Taint;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeRule;

/** A cordoned node takes only pods that tolerate the taint that stands for a cordon. */
final class NodeUnschedulable implements NodeFilter {
    private static final Taint CORDON = new Taint("node.kubernetes.io/unschedulable", "", Taint.NO_SCHEDULE);
    private static final NodeRule NOT_CORDONED = node -> !node.unschedulable();

    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        return CORDON.toleratedBy(pod.template().tolerations())
                ? NodeCheck.PASS
                : new CachedCheck(cluster, NOT_CORDONED, "Node is unschedulable");
    }
}
