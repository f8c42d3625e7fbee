package dev.federation.server.scheduling.strategy;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Collection;
import java.util.List;

/** Every strategy. */
public final class Strategies {
    private Strategies() {}

    /** The clusters in the order in which to try them. */
    public static List<Cluster> rank(Request request, Collection<Cluster> clusters) {
        Strategy strategy = switch (request.placement().strategy()) {
            case ROUND_ROBIN -> new RoundRobin();
        };
        return clusters.stream().sorted(strategy.order(request)).toList();
    }
}
