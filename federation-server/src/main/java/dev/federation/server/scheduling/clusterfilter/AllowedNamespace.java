package dev.federation.server.scheduling.clusterfilter;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** The cluster's owner must allow the namespace. */
final class AllowedNamespace implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        return cluster.member()
                .filter(member -> !member.allowsNamespace(request.namespace()))
                .map(member -> "The agent does not allow namespace " + request.namespace());
    }
}
