package dev.federation.server.scheduling.fit;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.nodefilter.NodeFilters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tries a bundle's pods on a cluster's nodes, and leaves the cluster as it was. */
public final class BundleFit {
    /** Pods with devices first, since they have the fewest nodes to choose from; then by CPU and memory. */
    public static final Comparator<PodSet> LARGEST_FIRST = Comparator.comparing(
            (PodSet pods) -> pods.template().resources().demand(),
            Comparator.comparing(BundleFit::needsDevice)
                    .thenComparingLong(demand -> demand.get(Resources.CPU))
                    .thenComparingLong(demand -> demand.get(Resources.MEMORY))
                    .reversed());

    /** Finding a packing is NP-hard, so only a few orders are tried. A fit is always real; a misfit may be unlucky. */
    private static final int MAX_ORDERS = 4;

    private BundleFit() {}

    /** With {@code explain}, a misfit has reasons, at the cost of a visit to every node. */
    public static Fit of(List<PodSet> podSets, ClusterModel cluster, boolean explain) {
        List<PodSet> order = new ArrayList<>(podSets);
        order.sort(LARGEST_FIRST);
        Fit fit = inOrder(order, cluster, explain);
        // An earlier set may have taken the only nodes that a choosier one can use: let that one go first.
        for (int tried = 1;
                tried < MAX_ORDERS && fit instanceof Fit.Misfit misfit && order.indexOf(misfit.pods()) > 0;
                tried++) {
            order.remove(misfit.pods());
            order.add(0, misfit.pods());
            fit = inOrder(order, cluster, explain);
        }
        return fit;
    }

    private static Fit inOrder(List<PodSet> order, ClusterModel cluster, boolean explain) {
        List<Seating> seatings = new ArrayList<>();
        try {
            Map<String, List<String>> nodes = new HashMap<>();
            for (PodSet pods : order) {
                IncomingPod pod = IncomingPod.of(pods.template());
                Seating seating = new Seating(cluster, pod);
                seatings.add(seating);
                if (!seating.fillTo(pods.replicas())) {
                    return new Fit.Misfit(
                            pods, seating.size(), explain ? new NodeFilters(pod, cluster).explain() : List.of());
                }
                nodes.put(pods.ref().id(), seating.nodes());
            }
            return new Fit.Fits(nodes);
        } finally {
            seatings.forEach(Seating::close);
        }
    }

    private static boolean needsDevice(Resources demand) {
        return demand.amounts().entrySet().stream()
                .anyMatch(need -> need.getKey().contains("/") && need.getValue() > 0);
    }
}
