package dev.federation.server.core.scheduling.strategy;

import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The registry of strategies. */
public final class Strategies {
    private Strategies() {}

    /** The clusters in the order in which to try them: by tier, then by strategy, then by round robin. */
    public static List<Cluster> rank(PlacementRequest request, Collection<Cluster> clusters) {
        Strategy strategy = switch (request.placement().strategy()) {
            case ROUND_ROBIN -> new RoundRobin();
            case LEAST_LOADED -> new LeastLoaded();
            case PACK -> new Pack();
        };

        return clusters.stream()
                .sorted(Comparator.comparingInt((Cluster cluster) -> tier(request, cluster))
                        .thenComparing(strategy.order(request))
                        .thenComparing(new RoundRobin().order(request)))
                .toList();
    }

    /** The index of the first {@code prefer} selector that matches. A cluster that matches none comes last. */
    public static int tier(PlacementRequest request, Cluster cluster) {
        List<LabelSelector> tiers = request.placement().prefer();
        int tier = 0;
        while (tier < tiers.size()
                && !tiers.get(tier).matches(cluster.registration().labels())) {
            tier++;
        }
        return tier;
    }
}
