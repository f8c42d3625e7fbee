package dev.federation.server.core.scheduling;

import dev.federation.server.core.scheduling.affinity.Peers;
import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.ExistingCopy;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Gives the whole bundle to every selected cluster that lacks it. One that has no room delays no other. */
final class Duplication {
    private Duplication() {}

    static Decision next(QueuedWorkload ticket, Collection<Cluster> fleet, Predicate<Cluster> untried, Effort effort) {
        List<Decision.Chosen> chosen = new ArrayList<>();
        Map<String, Supplier<Rejection>> passedOver = new HashMap<>();
        for (Cluster cluster :
                Spreading.inOrder(ticket, fleet.stream().filter(untried).toList())) {
            Optional<ExistingCopy> copy = ticket.copyIn(cluster);
            Optional<Rejection> exclusion = copy.isEmpty() || Spreading.isDeselected(ticket, cluster)
                    ? Spreading.exclusion(ticket, cluster)
                    : Optional.empty();
            if (exclusion.isPresent()) {
                passedOver.put(cluster.name(), exclusion::get);
            } else if (chosen.size() >= ticket.slots()
                    || copy.filter(there -> there.state() != ExistingCopy.State.OUTDATED)
                            .isPresent()) {
                passedOver.put(cluster.name(), () -> Rejection.NOT_ASKED);
            } else {
                Trial trial = new Trial(ticket, Peers.NONE, cluster, ticket.cutFor(cluster), effort);
                trial.onAnyNodes().ifPresentOrElse(chosen::add, () -> passedOver.put(cluster.name(), trial::rejection));
            }
        }
        // Updates go by themselves, lest they wait for the quota that a new copy needs.
        if (chosen.stream().anyMatch(one -> one.request().isUpdate())) {
            chosen.removeIf(one -> !one.request().isUpdate());
        }
        List<String> deselected = fleet.stream()
                .filter(cluster -> Spreading.isDeselected(ticket, cluster))
                .map(Cluster::name)
                .toList();
        if (!chosen.isEmpty() || Spreading.mayDisplace(ticket, deselected)) {
            return new Decision.Step(chosen, List.of(), chosen.isEmpty() ? deselected : List.of());
        }
        Map<String, Rejection> rejections = new HashMap<>();
        passedOver.forEach((cluster, why) -> rejections.put(cluster, why.get()));
        return new Decision.Nowhere(rejections, null);
    }
}
