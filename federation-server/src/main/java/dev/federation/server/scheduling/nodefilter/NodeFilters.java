package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.rest.Reason;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.NodeTable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every node filter, prepared for one pod in one cluster. It holds until the cluster changes. */
public final class NodeFilters {
    /** In kube-scheduler's order. A node's failure is put down to the first filter that it fails. */
    private static final List<NodeFilter> ALL = List.of(
            new NodeUnschedulable(),
            new NodeName(),
            new TaintToleration(),
            new NodeAffinity(),
            new ServiceAffinity(),
            new NodePorts(),
            new NodeResourcesFit(),
            new VolumeRestrictions(),
            new VolumeBinding(),
            new VolumeZone(),
            new PodTopologySpread(),
            new InterPodAffinity());

    private static final String NO_NODES = "Nodes";

    private final NodeTable nodes;
    private final NodeCheck[] checks;

    public NodeFilters(IncomingPod pod, ClusterModel cluster) {
        nodes = cluster.nodes();
        checks = new NodeCheck[ALL.size()];
        Arrays.setAll(checks, i -> ALL.get(i).prepare(pod, cluster));
    }

    public static Stream<String> names() {
        return Stream.concat(Stream.of(NO_NODES), ALL.stream().map(NodeFilter::name));
    }

    public boolean fits(int slot) {
        return firstFailing(slot) < 0;
    }

    /**
     * The first slot from this one on where the pod fits, or -1. A filter that objects skips ahead, until none does.
     */
    public int nextFit(int from) {

        int slot = nodes.next(from);
        while (slot >= 0) {
            int proposed = slot;
            for (int filter = 0; filter < checks.length && proposed == slot; filter++) {
                proposed = checks[filter].next(slot, nodes);
            }
            if (proposed == slot) {
                return slot;
            }
            slot = proposed;
        }
        return -1;
    }

    /** Every slot where the pod fits, found as they are asked for. */
    public IntStream allFits() {
        return IntStream.iterate(nextFit(0), slot -> slot >= 0, slot -> nextFit(slot + 1));
    }

    /** Visits every node, and counts why it fails: the commonest cause first. */
    public List<Reason> explain() {
        if (nodes.count() == 0) {
            return List.of(new Reason(NO_NODES, "The cluster has no nodes", 0));
        }
        List<Map<String, Integer>> counts = Stream.<Map<String, Integer>>generate(HashMap::new)
                .limit(checks.length)
                .toList();
        for (int slot = nodes.next(0); slot >= 0; slot = nodes.next(slot + 1)) {
            int filter = firstFailing(slot);
            if (filter >= 0) {
                for (String message : checks[filter].reasons(slot)) {
                    counts.get(filter).merge(message, 1, Integer::sum);
                }
            }
        }
        return IntStream.range(0, checks.length)
                .boxed()
                .flatMap(filter -> counts.get(filter).entrySet().stream()
                        .map(count -> new Reason(ALL.get(filter).name(), count.getKey(), count.getValue())))
                .sorted(Comparator.comparingInt(Reason::nodes).reversed().thenComparing(Reason::message))
                .toList();
    }

    private int firstFailing(int slot) {
        for (int filter = 0; filter < checks.length; filter++) {
            if (!checks[filter].passes(slot)) {
                return filter;
            }
        }
        return -1;
    }
}
