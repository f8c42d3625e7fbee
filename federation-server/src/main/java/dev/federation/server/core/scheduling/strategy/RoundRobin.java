package dev.federation.server.core.scheduling.strategy;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Comparator;

/**
 * Prefers the cluster that was picked longest ago. A single counter modulo the matching clusters would starve some
 * clusters as soon as two selectors alternate.
 */
final class RoundRobin implements Strategy {
    @Override
    public Comparator<Cluster> order(PlacementRequest request) {
        return Comparator.comparingLong(Cluster::lastPicked).thenComparing(Cluster::name);
    }
}
