package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.facts.Taint;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** New work must tolerate the cluster's taints. What is there already may still be updated. */
final class ClusterTaints implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        for (Taint taint : cluster.registration().taints()) {
            if (!request.isUpdate() && taint.repels(request.placement().tolerations())) {
                return Optional.of("Untolerated cluster taint " + taint);
            }
        }
        return Optional.empty();
    }
}
