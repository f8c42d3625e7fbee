package dev.federation.server.core.scheduling.strategy;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.model.NodeResources;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Prefers the emptiest cluster. A cluster's load is the largest fraction in use, by bound and held pods, of CPU, memory
 * or any other resource that the bundle requests.
 */
final class LeastLoaded implements Strategy {
    @Override
    public Comparator<Cluster> order(PlacementRequest request) {
        Set<String> resources = new HashSet<>(List.of(Resources.CPU, Resources.MEMORY));
        request.podSets()
                .forEach(pods -> resources.addAll(
                        pods.template().resources().demand().amounts().keySet()));
        Map<Cluster, Double> loads = new HashMap<>();
        return Comparator.comparingDouble(
                cluster -> loads.computeIfAbsent(cluster, unused -> load(cluster, resources)));
    }

    private static double load(Cluster cluster, Set<String> resources) {
        NodeResources nodeResources = cluster.ledger().settle().nodes().resources();
        return resources.stream().mapToDouble(nodeResources::shareInUse).max().orElseThrow();
    }
}
