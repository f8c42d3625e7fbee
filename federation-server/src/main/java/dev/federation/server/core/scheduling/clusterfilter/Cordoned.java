package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** A cordoned cluster takes no new work. What is there already may still be updated. */
final class Cordoned implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        boolean exempt =
                request.isUpdate() || (request.tie() != null && request.tie().despiteCordon());
        return cluster.registration().cordoned() && !exempt ? Optional.of("Cluster is cordoned") : Optional.empty();
    }
}
