package dev.federation.server.core.scheduling.strategy;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Comparator;

/** The fullest cluster, which keeps the others free for large work or for scaling down. */
final class Pack implements Strategy {
    @Override
    public Comparator<Cluster> order(PlacementRequest request) {
        return new LeastLoaded().order(request).reversed();
    }
}
