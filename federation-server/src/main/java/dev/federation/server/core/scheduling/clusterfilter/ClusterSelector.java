package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The cluster's labels must match the placement's {@code clusterSelector}. */
final class ClusterSelector implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        LabelSelector selector = request.placement().clusterSelector();
        return selector.matches(cluster.registration().labels())
                ? Optional.empty()
                : Optional.of("Labels do not match the cluster selector " + Selectors.format(selector));
    }
}
