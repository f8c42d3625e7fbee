package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** One rule about bundles and clusters. To add one, write a class and list it in {@link ClusterFilters}. */
interface ClusterFilter {
    /** Why the cluster cannot take the request; empty if this rule has no objection. */
    Optional<String> objection(PlacementRequest request, Cluster cluster);

    default String name() {
        return getClass().getSimpleName();
    }
}
