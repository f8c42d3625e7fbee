package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.volume.VolumePlan;

/** Each PVC must exist, and must have a volume that the node can reach or be able to get one there. */
final class VolumeBinding implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        if (pod.template().claims().isEmpty()) {
            return NodeCheck.PASS;
        }
        VolumePlan plan = new VolumePlan(pod, cluster);
        NodeTable nodes = cluster.nodes();
        return plan.obstacle()
                .map(why -> NodeCheck.of(slot -> false, why))
                .orElseGet(() -> NodeCheck.of(
                                slot -> plan.reachesFixedVolumes(nodes.node(slot)),
                                "Node does not match a volume's node affinity")
                        .andThen(NodeCheck.of(
                                slot -> plan.bindingsOn(nodes.node(slot)).isPresent(),
                                "No volume is available there for a claim")));
    }
}
