package dev.federation.server.scheduling.clusterfilter;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** One rule about bundles and clusters. To add one, write a class and list it in {@link ClusterFilters}. */
interface ClusterFilter {
    /** Why the cluster cannot take the request; empty if this rule has no objection. */
    Optional<String> objection(Request request, Cluster cluster);

    default String name() {
        return getClass().getSimpleName();
    }
}
