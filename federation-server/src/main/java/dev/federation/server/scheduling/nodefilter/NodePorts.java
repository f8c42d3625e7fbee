package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.HostPort;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.Occupants;
import java.util.BitSet;

/** No two pods on a node may take the same host port. */
final class NodePorts implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        NodeCheck check = NodeCheck.PASS;
        for (HostPort port : pod.shape().hostPorts()) {
            BitSet taken = new BitSet();
            for (Occupants.Group group : cluster.nodes().occupants().withHostPorts()) {
                if (group.shape().hostPorts().stream().anyMatch(port::clashesWith)) {
                    group.forEachSlot(taken::set);
                }
            }
            if (!taken.isEmpty()) {
                check = check.andThen(NodeCheck.of(
                        slot -> !taken.get(slot), "Host port " + port.port() + "/" + port.protocol() + " is in use"));
            }
        }
        return check;
    }
}
