package dev.federation.server.scheduling.clusterfilter;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** A cordoned cluster takes no new work. What is there already may still be updated. */
final class Cordoned implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        return cluster.registration().cordoned() && !request.isUpdate()
                ? Optional.of("Cluster is cordoned")
                : Optional.empty();
    }
}
