package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The overrides that the cluster's labels select must be valid when applied together. */
final class CompatibleOverrides implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        return Optional.ofNullable(request.overrideProblem());
    }

    /** The name that explanations and metrics show. */
    @Override
    public String name() {
        return "Overrides";
    }
}
