package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The cluster's owner must allow the namespace. */
final class AllowedNamespace implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        return cluster.member()
                .filter(member -> !member.allowsNamespace(request.namespace()))
                .map(member -> "The agent does not allow namespace " + request.namespace());
    }
}
