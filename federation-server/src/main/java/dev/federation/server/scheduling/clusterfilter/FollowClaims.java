package dev.federation.server.scheduling.clusterfilter;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** Work goes where its PVCs exist already. Anywhere else it would start on empty volumes. */
final class FollowClaims implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        Request.Claims claims = request.claims();
        return claims == null || claims.clusters().contains(cluster.name())
                ? Optional.empty()
                : Optional.of(claims.why());
    }
}
