package dev.federation.server.scheduling.clusterfilter;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** Work that depends on what has happened in one cluster goes to no other. */
final class Tied implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        return Optional.ofNullable(request.tie())
                .filter(tie -> !tie.cluster().equals(cluster.name()))
                .map(Request.Tie::why);
    }
}
