package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The cluster must be {@code Ready}: only a snapshot that an agent keeps current is safe to place work by. */
final class ClusterReady implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        return cluster.state() == ClusterState.READY
                ? Optional.empty()
                : Optional.of("Cluster is " + cluster.state() + ", not Ready");
    }
}
