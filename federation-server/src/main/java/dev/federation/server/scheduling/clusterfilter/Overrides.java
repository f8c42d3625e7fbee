package dev.federation.server.scheduling.clusterfilter;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** The overrides that the cluster's labels select must be able to go together. */
final class Overrides implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        return Optional.ofNullable(request.overrideProblem());
    }
}
