package dev.federation.server.scheduling.fit;

import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.nodefilter.NodeFilters;
import java.util.ArrayList;
import java.util.List;

/** Pods that are counted on nodes although they are not bound. Closing it takes them off again. */
final class Seating implements AutoCloseable {
    private final ClusterModel cluster;
    private final IncomingPod pod;
    private final List<String> nodes = new ArrayList<>();

    Seating(ClusterModel cluster, IncomingPod pod) {
        this.cluster = cluster;
        this.pod = pod;
    }

    /** One entry per pod. */
    List<String> nodes() {
        return List.copyOf(nodes);
    }

    int size() {
        return nodes.size();
    }

    /** Seats pods, each seeing the earlier ones, until there are this many. Returns whether there are. */
    boolean fillTo(int pods) {
        while (nodes.size() < pods) {
            int slot = new NodeFilters(pod, cluster).nextFit(0);
            if (slot < 0) {
                return false;
            }
            seat(cluster.nodes().node(slot).name());
        }
        return true;
    }

    /** Seats one pod on this node, if it fits there. */
    void tryNode(String node) {
        int slot = cluster.nodes().slotOf(node);
        if (slot >= 0 && new NodeFilters(pod, cluster).fits(slot)) {
            seat(node);
        }
    }

    void seat(String node) {
        cluster.nodes().occupy(node, pod.shape());
        nodes.add(node);
    }

    @Override
    public void close() {
        nodes.forEach(node -> cluster.nodes().vacate(node, pod.shape()));
        nodes.clear();
    }
}
