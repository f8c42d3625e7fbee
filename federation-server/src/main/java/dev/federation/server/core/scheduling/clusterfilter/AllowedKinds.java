package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The cluster's owner must allow the kind of every object. */
final class AllowedKinds implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        return cluster.member().flatMap(member -> {
            for (NamedObject object : request.objects()) {
                String kind = object.ref().groupKind();
                if (!object.isNamespace() && !member.allowedKinds().contains(kind)) {
                    return Optional.of(
                            "The agent does not allow the kind " + kind + ". The cluster's owner can allow it with the"
                                    + " agent's setting federation.extra-kinds (chart value extraKinds)");
                }
            }
            return Optional.empty();
        });
    }
}
