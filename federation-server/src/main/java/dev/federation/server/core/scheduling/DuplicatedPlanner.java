package dev.federation.server.core.scheduling;

import dev.federation.server.core.scheduling.affinity.ServicePeers;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Gives the whole bundle to every selected cluster that lacks it. A cluster without room delays no other. */
final class DuplicatedPlanner {
    private DuplicatedPlanner() {}

    static Decision next(
            QueuedWorkload workload, Collection<Cluster> fleet, Predicate<Cluster> untried, CycleState cycle) {
        List<Decision.Chosen> chosen = new ArrayList<>();
        Map<String, Supplier<Rejection>> passedOver = new HashMap<>();
        for (Cluster cluster : MultiClusterRules.inRolloutOrder(
                workload, fleet.stream().filter(untried).toList())) {
            Optional<ExistingCopy> copy = workload.copyIn(cluster);
            Optional<Rejection> exclusion = copy.isEmpty() || MultiClusterRules.isDeselected(workload, cluster)
                    ? MultiClusterRules.exclusion(workload, cluster)
                    : Optional.empty();
            if (exclusion.isPresent()) {
                passedOver.put(cluster.name(), exclusion::get);
            } else if (chosen.size() >= workload.slots()
                    || copy.filter(there -> there.state() != ExistingCopy.State.OUTDATED)
                            .isPresent()) {
                passedOver.put(cluster.name(), () -> Rejection.NOT_ASKED);
            } else {
                ClusterEvaluation evaluation = new ClusterEvaluation(
                        workload, ServicePeers.NONE, cluster, workload.overridesFor(cluster), cycle);
                evaluation
                        .onAnyNodes()
                        .ifPresentOrElse(chosen::add, () -> passedOver.put(cluster.name(), evaluation::rejection));
            }
        }
        // Updates get a step of their own, so that they do not wait for the quota that a new copy needs.
        if (chosen.stream().anyMatch(one -> one.request().isUpdate())) {
            chosen.removeIf(one -> !one.request().isUpdate());
        }
        List<String> deselected = fleet.stream()
                .filter(cluster -> MultiClusterRules.isDeselected(workload, cluster))
                .map(Cluster::name)
                .toList();
        if (!chosen.isEmpty() || MultiClusterRules.mayDisplace(workload, deselected)) {
            return new Decision.Step(chosen, List.of(), chosen.isEmpty() ? deselected : List.of());
        }
        Map<String, Rejection> rejections = new HashMap<>();
        passedOver.forEach((cluster, why) -> rejections.put(cluster, why.get()));
        return new Decision.Unschedulable(rejections, null);
    }
}
