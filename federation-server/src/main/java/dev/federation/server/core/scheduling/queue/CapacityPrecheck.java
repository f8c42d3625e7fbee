package dev.federation.server.core.scheduling.queue;

import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.KeptRoom;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeResources;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A quick test of whether a cluster may have room for pods of some size, given the node rules of a sample pod. It never
 * rejects pods that would fit. It is valid until the cluster changes.
 */
final class CapacityPrecheck {

    private final Cluster cluster;
    private final IncomingPod sample;
    private final Set<String> keptNodes;

    private CapacityPrecheck(PlacementRequest request, PodTemplate template, Cluster cluster) {
        this.cluster = cluster;
        sample = Admission.admit(template, cluster.ledger().settle().objects());
        keptNodes = cluster.kept()
                .filter(room -> room.blocks(request))
                .map(KeptRoom::nodes)
                .orElse(Set.of());
    }

    /** Empty if a cluster filter rejects the sample, other than for its own object names or missing requests. */
    static Optional<CapacityPrecheck> at(Cluster cluster, PlacementRequest request, PodTemplate template) {
        boolean ruledOut = ClusterFilters.firstObjection(request, cluster)
                .filter(reason -> !reason.filter().equals(ClusterFilters.CONFLICT))
                .filter(reason -> !reason.filter().equals(ClusterFilters.REQUESTS))
                .isPresent();
        return ruledOut ? Optional.empty() : Optional.of(new CapacityPrecheck(request, template, cluster));
    }

    boolean mayFit(Resources each, int pods) {
        return hasRoom(each, pods)
                || (!cluster.registration().scalableNodes().isEmpty()
                        && cluster.scaledUpFor(pods, () -> hasRoom(each, pods)));
    }

    private boolean hasRoom(Resources each, int pods) {
        ClusterModel model = cluster.ledger().model();
        PodShape shape = new PodShape("", Map.of(), each, List.of(), List.of(), List.of());
        NodeFilters filters = NodeFilters.local(new IncomingPod(sample.template(), shape, 0), model);
        long fitting = 0;
        for (int slot = filters.nextFit(0); slot >= 0; slot = filters.nextFit(slot + 1)) {
            fitting += keptNodes.contains(model.nodes().node(slot).name())
                    ? 0
                    : podsFittingOn(model.nodes().resources(), slot, each);
            if (fitting >= pods) {
                return true;
            }
        }
        return false;
    }

    private static long podsFittingOn(NodeResources nodeResources, int slot, Resources each) {
        long fitting = Integer.MAX_VALUE;
        for (Map.Entry<String, Long> need : each.amounts().entrySet()) {
            fitting = Math.min(fitting, nodeResources.of(need.getKey()).free(slot) / need.getValue());
        }
        return fitting;
    }
}
