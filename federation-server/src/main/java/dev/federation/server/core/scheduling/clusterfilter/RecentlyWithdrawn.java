package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** A cluster that has just failed to start this workload is left alone for a while. */
final class RecentlyWithdrawn implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        return Optional.ofNullable(request.avoided().get(cluster.name()));
    }
}
