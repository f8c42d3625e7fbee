package dev.federation.server.scheduling.clusterfilter;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** The cluster must serve every object in the API version that it is written in. */
final class ServedVersions implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        return cluster.member()
                .flatMap(member -> request.objects().stream()
                        .filter(object -> !object.isNamespace())
                        .map(object -> object.ref().type())
                        .filter(type -> !member.servedTypes().contains(type))
                        .findFirst())
                .map(type -> "The cluster does not serve " + type);
    }
}
