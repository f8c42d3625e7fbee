package dev.federation.server.core.placement;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.queue.NamespaceQuotas;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Decides a ticket by the fleet's room and by its namespace's quota. It changes nothing. */
public record PlacementDecider(Fleet fleet, NamespaceQuotas quotas) {
    Decision decide(QueuedWorkload ticket, Predicate<Cluster> untried, CycleState cycle) {
        QueuedWorkload otherwise = ticket.otherwise();
        if (otherwise == null) {
            return decideAlone(ticket, untried, cycle);
        }
        Decision first = decideAlone(ticket, untried, cycle);
        if (first instanceof Decision.OverQuota) {
            return decideAlone(otherwise, untried, cycle);
        }
        if (!(first instanceof Decision.Unschedulable nowhere)) {
            return first;
        }
        Decision second = decideAlone(otherwise, untried, cycle);
        if (second instanceof Decision.Unschedulable too) {
            return nowhere.mergedWith(too);
        }
        if (second instanceof Decision.OverQuota over) {
            // It stays parked by its clusters, since room for the earlier revision must wake it too.
            String shortfall = nowhere.shortfall() == null ? "" : ". " + nowhere.shortfall();
            return new Decision.Unschedulable(
                    nowhere.rejections(),
                    over.why() + ". Revision " + ticket.revision() + " cannot stand in for it" + shortfall,
                    nowhere.shares());
        }
        return second.chosen().isEmpty() ? first : second;
    }

    private Decision decideAlone(QueuedWorkload ticket, Predicate<Cluster> untried, CycleState cycle) {
        Optional<String> unaffordable = quotas.objection(ticket);
        if (unaffordable.isPresent()) {
            return new Decision.OverQuota(unaffordable.get());
        }
        return withinQuota(ticket, Scheduler.decide(ticket, fleet.clusters(), untried, cycle), cycle);
    }

    /** The same, but a bundle that keeps together and fits nowhere costs no visit to every node, and has no reasons. */
    Decision preview(QueuedWorkload ticket, CycleState cycle) {
        if (ticket.spread() != Spread.TOGETHER
                || ticket.otherwise() != null
                || quotas.objection(ticket).isPresent()) {
            return decide(ticket, cluster -> true, cycle);
        }
        return Scheduler.choose(ticket, fleet.clusters(), cycle)
                .map(chosen -> withinQuota(ticket, chosen, cycle))
                .orElseGet(() -> new Decision.Unschedulable(Map.of(), null));
    }

    private Decision withinQuota(QueuedWorkload ticket, Decision decision, CycleState cycle) {
        return quotas.objection(ticket, decision.chosen())
                .map(why -> cheaperThan(decision, cycle).orElseGet(() -> new Decision.OverQuota(why)))
                .orElse(decision);
    }

    /** A DaemonSet or an override costs more in one cluster than in another. */
    private Optional<Decision> cheaperThan(Decision decision, CycleState cycle) {
        if (!(decision instanceof Decision.Chosen dear)) {
            return Optional.empty();
        }
        QueuedWorkload ticket = dear.workload();
        if (ticket.variants().selectors().isEmpty()
                && ticket.request().podSets().stream().noneMatch(pods -> pods.kind() == RunnableKind.DAEMON_SET)) {
            return Optional.empty();
        }
        return Scheduler.choose(
                        ticket,
                        fleet.clusters(),
                        chosen -> quotas.objection(ticket, List.of(chosen)).isEmpty(),
                        cycle)
                .map(Decision.class::cast);
    }
}
