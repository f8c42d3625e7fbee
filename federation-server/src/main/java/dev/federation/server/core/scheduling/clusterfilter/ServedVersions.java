package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The cluster must serve every object in the API version that it is written in. */
final class ServedVersions implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        return cluster.member().flatMap(member -> {
            for (NamedObject object : request.objects()) {
                String type = object.ref().type();
                if (!object.isNamespace() && !member.servedTypes().contains(type)) {
                    return Optional.of("The cluster does not serve " + type);
                }
            }
            return Optional.empty();
        });
    }
}
