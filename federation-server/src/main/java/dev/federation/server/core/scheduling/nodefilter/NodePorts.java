package dev.federation.server.core.scheduling.nodefilter;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.HostPort;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.PodIndex;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** No two pods on a node may take the same host port. */
final class NodePorts implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        if (pod.shape().hostPorts().isEmpty()) {
            return NodeCheck.PASS;
        }
        Map<HostPort, BitSet> taken = new LinkedHashMap<>();
        pod.shape().hostPorts().forEach(port -> taken.put(port, new BitSet()));
        Map<Integer, List<HostPort>> byNumber = taken.keySet().stream().collect(Collectors.groupingBy(HostPort::port));
        for (PodIndex.Group group : cluster.nodes().podIndex().withHostPorts()) {
            BitSet slots = new BitSet();
            for (HostPort used : group.shape().hostPorts()) {
                for (HostPort port : byNumber.getOrDefault(used.port(), List.of())) {
                    if (port.clashesWith(used)) {
                        if (slots.isEmpty()) {
                            group.forEachSlot(slots::set);
                        }
                        requireNonNull(taken.get(port)).or(slots);
                    }
                }
            }
        }
        List<NodeCheck> checks = new ArrayList<>();
        BitSet counted = new BitSet();
        taken.forEach((port, slots) -> {
            // A node fails for the first port that is in use there. For a replica's node that is the pod's first port.
            slots.andNot(counted);
            counted.or(slots);
            if (checks.isEmpty() || !slots.isEmpty()) {
                checks.add(new ExcludedNodes(
                        slots, "Host port " + port.port() + "/" + port.protocol() + " is in use", slot -> {
                            slots.set(slot);
                            return true;
                        }));
            }
        });
        return AllChecks.of(checks);
    }
}
