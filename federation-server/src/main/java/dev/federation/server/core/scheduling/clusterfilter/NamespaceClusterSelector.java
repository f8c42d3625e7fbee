package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.label.Selectors;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The cluster's labels must match the {@code clusterSelector} that the fleet's admin has set on the namespace. */
final class NamespaceClusterSelector implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        String namespace = request.namespace();
        return cluster.isOpenTo(namespace)
                ? Optional.empty()
                : Optional.of("Labels do not match the clusterSelector of namespace " + namespace + ", "
                        + Selectors.format(cluster.termsOf(namespace).clusterSelector()));
    }
}
