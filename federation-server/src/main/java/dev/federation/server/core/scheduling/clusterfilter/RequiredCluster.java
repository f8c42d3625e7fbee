package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** Work that depends on something in one cluster, such as a check's Job, may go to no other cluster. */
final class RequiredCluster implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        return Optional.ofNullable(request.tie())
                .filter(tie -> !tie.cluster().equals(cluster.name()))
                .map(PlacementRequest.Tie::why);
    }

    /** The name that explanations and metrics show. */
    @Override
    public String name() {
        return "Tied";
    }
}
