package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** Work goes where its PVCs exist already. Anywhere else it would start on empty volumes. */
final class FollowClaims implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        PlacementRequest.Claims claims = request.claims();
        return claims == null || claims.clusters().contains(cluster.name())
                ? Optional.empty()
                : Optional.of(claims.why());
    }
}
