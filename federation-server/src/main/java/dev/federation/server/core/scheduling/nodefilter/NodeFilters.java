package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every node filter, for one pod in one cluster. Valid until the cluster changes, other than by {@link #addPod}. */
public final class NodeFilters {
    /** In kube-scheduler's order. A node's failure is attributed to the first filter that it fails. */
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

    /** The filters that depend only on the node and its free resources. */
    private static final List<NodeFilter> LOCAL = List.of(
            new NodeUnschedulable(), new NodeName(), new TaintToleration(), new NodeAffinity(), new NodeResourcesFit());

    private final List<NodeFilter> filters;
    private final ClusterModel cluster;
    private final NodeTable nodes;

    /** One for each filter, prepared only once some node has passed the filters before it. */
    private final @Nullable NodeCheck[] checks;

    private IncomingPod pod;

    public NodeFilters(IncomingPod pod, ClusterModel cluster) {
        this(ALL, pod, cluster);
    }

    private NodeFilters(List<NodeFilter> filters, IncomingPod pod, ClusterModel cluster) {
        this.filters = filters;
        this.pod = pod;
        this.cluster = cluster;
        nodes = cluster.nodes();
        checks = new NodeCheck[filters.size()];
    }

    /** Only the filters that ignore the pod's labels, ports and PVCs, and the rules of other pods. */
    public static NodeFilters local(IncomingPod pod, ClusterModel cluster) {
        return new NodeFilters(LOCAL, pod, cluster);
    }

    /** Call it after assuming the pod on this node. The filters then apply to the pod's next replica. */
    public void addPod(int slot) {
        pod = pod.numbered(pod.replica() + 1);
        for (int filter = 0; filter < checks.length; filter++) {
            NodeCheck check = checks[filter];
            checks[filter] = check != null && check.addPod(slot) ? check : null;
        }
    }

    public static Stream<String> names() {
        return Stream.concat(Stream.of(NO_NODES), ALL.stream().map(NodeFilter::name));
    }

    public boolean fits(int slot) {
        for (int filter = 0; filter < checks.length; filter++) {
            if (!check(filter).passes(slot)) {
                return false;
            }
        }
        return true;
    }

    /**
     * The first slot from this one on where the pod fits, or -1. Each filter that objects skips ahead to a node that it
     * accepts, until all filters agree.
     */
    public int nextFit(int from) {

        int slot = nodes.next(from);
        while (slot >= 0) {
            int proposed = slot;
            for (int filter = 0; filter < checks.length && proposed == slot; filter++) {
                proposed = check(filter).next(slot, nodes);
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

    /** Counts why each node fails: the commonest cause first. */
    public List<Reason> explain() {
        if (nodes.count() == 0) {
            return List.of(new Reason(NO_NODES, "The cluster has no nodes", 0));
        }
        List<Reason> reasons = new ArrayList<>();
        BitSet left = nodes.slots();
        for (int filter = 0; filter < checks.length && !left.isEmpty(); filter++) {
            String name = filters.get(filter).name();
            Map<String, Integer> counts = new HashMap<>();
            check(filter).retainPassing(left, (reason, failing) -> counts.merge(reason, failing, Integer::sum));
            counts.forEach((reason, failing) -> reasons.add(new Reason(name, reason, failing)));
        }
        reasons.removeIf(reason -> reason.nodes() == 0);
        reasons.sort(Comparator.comparingInt(Reason::nodes).reversed().thenComparing(Reason::message));
        return List.copyOf(reasons);
    }

    private NodeCheck check(int filter) {
        NodeCheck check = checks[filter];
        if (check == null) {
            check = filters.get(filter).prepare(pod, cluster);
            checks[filter] = check;
        }
        return check;
    }
}
