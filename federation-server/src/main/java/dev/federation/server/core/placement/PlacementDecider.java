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

/** Decides where a queued workload goes, given the fleet's room and its namespace's quota. It changes nothing. */
public record PlacementDecider(Fleet fleet, NamespaceQuotas quotas) {
    Decision decide(QueuedWorkload queued, Predicate<Cluster> untried, CycleState cycle) {
        QueuedWorkload otherwise = queued.otherwise();
        if (otherwise == null) {
            return decideAlone(queued, untried, cycle);
        }
        Decision first = decideAlone(queued, untried, cycle);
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
            // Unschedulable rather than OverQuota, since room for the earlier revision must wake the workload too.
            String shortfall = nowhere.shortfall() == null ? "" : ". " + nowhere.shortfall();
            return new Decision.Unschedulable(
                    nowhere.rejections(),
                    over.why() + ". Revision " + queued.revision() + " cannot stand in for it" + shortfall,
                    nowhere.shares());
        }
        return second.chosen().isEmpty() ? first : second;
    }

    private Decision decideAlone(QueuedWorkload queued, Predicate<Cluster> untried, CycleState cycle) {
        Optional<String> unaffordable = quotas.objection(queued);
        if (unaffordable.isPresent()) {
            return new Decision.OverQuota(unaffordable.get());
        }
        return withinQuota(queued, Scheduler.decide(queued, fleet.clusters(), untried, cycle), cycle);
    }

    /**
     * Like {@link #decide}, but cheaper: if a bundle that keeps together fits nowhere, no reasons are collected, which
     * would take a visit to every node.
     */
    Decision preview(QueuedWorkload queued, CycleState cycle) {
        if (queued.spread() != Spread.TOGETHER
                || queued.otherwise() != null
                || quotas.objection(queued).isPresent()) {
            return decide(queued, cluster -> true, cycle);
        }
        return Scheduler.choose(queued, fleet.clusters(), cycle)
                .map(chosen -> withinQuota(queued, chosen, cycle))
                .orElseGet(() -> new Decision.Unschedulable(Map.of(), null));
    }

    private Decision withinQuota(QueuedWorkload queued, Decision decision, CycleState cycle) {
        return quotas.objection(queued, decision.chosen())
                .map(why -> cheaperThan(decision, cycle).orElseGet(() -> new Decision.OverQuota(why)))
                .orElse(decision);
    }

    /** Looks for a cluster that the quota can afford, since a DaemonSet's or an override's cost differs by cluster. */
    private Optional<Decision> cheaperThan(Decision decision, CycleState cycle) {
        if (!(decision instanceof Decision.Chosen expensive)) {
            return Optional.empty();
        }
        QueuedWorkload queued = expensive.workload();
        if (queued.variants().selectors().isEmpty()
                && queued.request().podSets().stream().noneMatch(pods -> pods.kind() == RunnableKind.DAEMON_SET)) {
            return Optional.empty();
        }
        return Scheduler.choose(
                        queued,
                        fleet.clusters(),
                        chosen -> quotas.objection(queued, List.of(chosen)).isEmpty(),
                        cycle)
                .map(Decision.class::cast);
    }
}
