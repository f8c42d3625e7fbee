package dev.federation.server.core.scheduling.fit;

import static java.util.Objects.requireNonNullElseGet;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.RuleCount;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tries a bundle's pods on a cluster's nodes, and leaves the cluster as it was. Finding a packing is NP-hard, so only a
 * few are tried. A reported fit is always real, but a reported failure may have missed a packing.
 */
public final class BundleFit {
    /** Pods with devices first, since they have the fewest nodes to choose from; then by CPU and memory. */
    static final Comparator<PodTemplate> LARGEST_POD_FIRST = Comparator.comparing(
            (PodTemplate pod) -> pod.resources().demand(),
            Comparator.comparing(BundleFit::needsDevice)
                    .thenComparingLong(demand -> demand.get(Resources.CPU))
                    .thenComparingLong(demand -> demand.get(Resources.MEMORY))
                    .reversed());

    public static final Comparator<PodSet> LARGEST_FIRST = Comparator.comparing(PodSet::template, LARGEST_POD_FIRST);

    /** A large bundle gets fewer retries, so that all its tries together assume no more pods than this. */
    private static final int RETRIED_PODS = 5_000;

    private static final int MAX_ORDERS = 4;
    private static final int MAX_STARTS = 16;

    private final ClusterModel cluster;

    /**
     * A pod set that is not fully assumed yet.
     *
     * @param assumed null until the set has been tried
     * @param seen how many arrivals of other sets there had been at its last try
     */
    private record Waiting(PodSet pods, @Nullable AssumedPods assumed, int seen) {
        boolean mayFitAfter(List<PodShape> arrivals) {
            boolean helped = assumed == null;
            for (int i = seen; i < arrivals.size() && !helped; i++) {
                helped = PeerSelection.needs(pods.template(), arrivals.get(i));
            }
            return helped;
        }
    }

    private BundleFit(ClusterModel cluster) {
        this.cluster = cluster;
    }

    /** With {@code explain}, a failed fit has reasons, at the cost of a visit to every node. */
    public static Fit of(List<PodSet> podSets, ClusterModel cluster, boolean explain) {
        BundleFit search = new BundleFit(cluster);
        List<PodSet> order = new ArrayList<>(podSets);
        order.sort(LARGEST_FIRST);
        Fit first = search.inOrder(order, 0, explain);
        if (first instanceof Fit.NoFit noFit) {
            return search.inOtherOrders(order, noFit)
                    .or(() -> search.fromOtherNodes(order))
                    .orElse(first);
        }
        return first;
    }

    /** How many of the wanted tries a bundle of this size can afford; at least one. */
    public static int affordableTries(int tries, List<PodSet> podSets) {
        long pods = podSets.stream().mapToLong(PodSet::replicas).sum();
        long rules =
                podSets.stream().mapToLong(one -> RuleCount.of(one.template())).sum();
        long size = Math.max(1, pods + Math.max(0, rules - RuleCount.ORDINARY));
        return (int) Math.max(1, Math.min(tries, RETRIED_PODS / size));
    }

    /** An earlier set may have taken the only nodes that the failed set can use, so retry with the failed set first. */
    private Optional<Fit> inOtherOrders(List<PodSet> firstOrder, Fit.NoFit firstFailure) {
        List<PodSet> order = new ArrayList<>(firstOrder);
        Fit fit = firstFailure;
        for (int tried = 1;
                tried < MAX_ORDERS && fit instanceof Fit.NoFit noFit && order.indexOf(noFit.pods()) > 0;
                tried++) {
            order.remove(noFit.pods());
            order.add(0, noFit.pods());
            fit = inOrder(order, 0, false);
        }
        return Optional.of(fit).filter(Fit.Fits.class::isInstance);
    }

    /** With affinity, the first pod's node decides where the others may go, and there may be more room elsewhere. */
    private Optional<Fit> fromOtherNodes(List<PodSet> order) {
        if (order.stream().mapToLong(PodSet::replicas).sum() < 2
                || order.stream().noneMatch(BundleFit::hasAffinity)) {
            return Optional.empty();
        }
        int end = cluster.nodes().end();
        int starts = affordableTries(MAX_STARTS, order);
        return IntStream.range(1, starts)
                .map(i -> (int) ((long) i * end / starts))
                .filter(from -> from > 0)
                .distinct()
                .mapToObj(from -> inOrder(order, from, false))
                .filter(Fit.Fits.class::isInstance)
                .findFirst();
    }

    /**
     * Assumes the sets in order. A set that fails, but that other pods could help by affinity or topology spread, goes
     * to the back of the list. That repeats for as long as each round fits more pods.
     */
    private Fit inOrder(List<PodSet> order, int from, boolean explain) {
        Map<String, AssumedPods> assumedById = new HashMap<>();
        try {
            Deque<Waiting> waiting = new ArrayDeque<>();
            order.forEach(pods -> waiting.add(new Waiting(pods, null, 0)));
            List<PodShape> arrivals = new ArrayList<>();
            int fruitless = 0;
            while (!waiting.isEmpty()) {
                Waiting next = waiting.removeFirst();
                PodSet pods = next.pods();
                AssumedPods assumed = requireNonNullElseGet(
                        next.assumed(),
                        () -> assumedById.computeIfAbsent(
                                pods.id(),
                                unused ->
                                        new AssumedPods(cluster, Admission.admit(pods.template(), cluster.objects()))));
                int before = assumed.size();
                boolean complete = next.mayFitAfter(arrivals) && assumed.fillTo(pods.replicas(), from);
                if (assumed.size() > before) {
                    arrivals.add(assumed.shape());
                }
                fruitless = complete || assumed.size() > before ? 0 : fruitless + 1;
                if (!complete && (!pods.template().peers().canBeMetByArrivals() || fruitless > waiting.size())) {
                    return new Fit.NoFit(
                            pods,
                            assumed.size(),
                            explain ? new NodeFilters(assumed.next(), cluster).explain() : List.of());
                }
                if (!complete) {
                    waiting.addLast(new Waiting(pods, assumed, arrivals.size()));
                }
            }
            return fits(order, assumedById);
        } finally {
            assumedById.values().forEach(AssumedPods::close);
        }
    }

    private static Fit fits(List<PodSet> podSets, Map<String, AssumedPods> assumedById) {
        Map<String, List<String>> nodes = new HashMap<>();
        assumedById.forEach((runnable, assumed) -> nodes.put(runnable, assumed.nodes()));
        Map<String, LabelSelector> pinned = new HashMap<>();
        for (PodSet pods : podSets) {
            if (!pods.template().pinned().requirements().isEmpty()) {
                pinned.put(pods.id(), pods.template().pinned());
            }
        }
        return new Fit.Fits(nodes, pinned);
    }

    private static boolean hasAffinity(PodSet pods) {
        return !pods.template().peers().affinity().isEmpty();
    }

    private static boolean needsDevice(Resources demand) {
        return demand.amounts().entrySet().stream()
                .anyMatch(need -> need.getKey().contains("/") && need.getValue() > 0);
    }
}
