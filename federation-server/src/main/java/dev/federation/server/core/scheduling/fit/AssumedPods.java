package dev.federation.server.core.scheduling.fit;

import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.model.AssumedClaims;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.core.scheduling.volume.VolumePlan;
import java.util.ArrayList;
import java.util.List;

/** Replicas of one pod that are counted on nodes although they are not bound. Closing it takes them off again. */
final class AssumedPods implements AutoCloseable {
    private final ClusterModel cluster;
    private final IncomingPod first;
    private final List<String> nodes = new ArrayList<>();
    private final List<AssumedClaims.Binding> claims = new ArrayList<>();

    /** Replica numbers count up from that of {@code first}. */
    AssumedPods(ClusterModel cluster, IncomingPod first) {
        this.cluster = cluster;
        this.first = first;
    }

    /** One entry per pod. */
    List<String> nodes() {
        return List.copyOf(nodes);
    }

    int size() {
        return nodes.size();
    }

    PodShape shape() {
        return first.shape();
    }

    /** Forgets the last pod assumed on this node, if there is one. Only for pods that mount no PVCs. */
    void forget(String node) {
        int index = nodes.lastIndexOf(node);
        if (index >= 0) {
            cluster.nodes().vacate(nodes.remove(index), first.shape(), false);
        }
    }

    /** Forgets all but the first {@code pods} pods. Only for pods that mount no PVCs. */
    void trimTo(int pods) {
        while (nodes.size() > pods) {
            cluster.nodes().vacate(nodes.remove(nodes.size() - 1), first.shape(), false);
        }
    }

    boolean uses(String node) {
        return nodes.contains(node);
    }

    /** The sum of its pods' requests. */
    Resources taken() {
        return first.shape().requests().times(nodes.size());
    }

    /** The pod that would be assumed next. */
    IncomingPod next() {
        return first.numbered(first.replica() + nodes.size());
    }

    /**
     * Assumes pods one by one, each filtered with the earlier ones in place, until there are {@code pods} of them.
     * Returns whether that many fit.
     *
     * @param from the slot at which the first search starts. Each search continues where the last ended, and wraps
     *     round
     */
    boolean fillTo(int pods, int from) {
        int start = from;
        NodeFilters filters = new NodeFilters(next(), cluster);
        while (nodes.size() < pods) {
            int slot = filters.nextFit(start);
            if (slot < 0 && start > 0) {
                slot = filters.nextFit(0);
            }
            if (slot < 0) {
                return false;
            }
            assume(cluster.nodes().node(slot).name());
            filters.addPod(slot);
            start = slot;
        }
        return true;
    }

    /** Assumes a pod on each of these nodes where it fits, until there are {@code pods} of them. */
    void tryNodes(List<String> tried, int pods) {
        NodeFilters filters = new NodeFilters(next(), cluster);
        for (int i = 0; i < tried.size() && nodes.size() < pods; i++) {
            int slot = cluster.nodes().slotOf(tried.get(i));
            if (slot >= 0 && filters.fits(slot)) {
                assume(tried.get(i));
                filters.addPod(slot);
            }
        }
    }

    /** Assumes the next pod on the node, which must exist, without running the filters. */
    void assume(String node) {
        if (!first.template().claims().isEmpty()) {
            List<AssumedClaims.Binding> bindings = new VolumePlan(next(), cluster)
                    .bindingsOn(cluster.nodes().node(cluster.nodes().slotOf(node)))
                    .orElse(List.of());
            bindings.forEach(cluster.assumedClaims()::add);
            claims.addAll(bindings);
        }
        cluster.nodes().occupy(node, first.shape(), false);
        nodes.add(node);
    }

    @Override
    public void close() {
        trimTo(0);
        claims.forEach(cluster.assumedClaims()::remove);
        claims.clear();
    }
}
