package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.facts.Feature;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The cluster's agent must be able to do what the work needs. */
final class AgentFeatures implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        for (Feature feature : request.features()) {
            if (!cluster.has(feature)) {
                return Optional.of("The agent lacks the feature " + feature.id() + "; upgrade it");
            }
        }
        return Optional.empty();
    }
}
