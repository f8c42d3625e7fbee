package dev.federation.server.scheduling.clusterfilter;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** The cluster's owner must allow the kind of every object. */
final class AllowedKinds implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        return cluster.member()
                .flatMap(member -> request.objects().stream()
                        .filter(object -> !object.isNamespace())
                        .map(object -> object.ref().groupKind())
                        .filter(kind -> !member.allowedKinds().contains(kind))
                        .findFirst())
                .map(kind -> "The agent does not allow the kind " + kind);
    }
}
