package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.PlacementRequest;
import java.util.Optional;

/** The overrides that the cluster's labels select must be able to go together. */
final class Overrides implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        return Optional.ofNullable(request.overrideProblem());
    }
}
