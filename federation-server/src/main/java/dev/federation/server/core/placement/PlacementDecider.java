package dev.federation.server.core.placement;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Effort;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
import dev.federation.server.core.scheduling.queue.Accounts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Decides a ticket by the fleet's room and by its namespace's quota. It changes nothing. */
public record PlacementDecider(Fleet fleet, Accounts accounts) {
    Decision decide(QueuedWorkload ticket, Predicate<Cluster> untried, Effort effort) {
        QueuedWorkload otherwise = ticket.otherwise();
        if (otherwise == null) {
            return decideAlone(ticket, untried, effort);
        }
        Decision first = decideAlone(ticket, untried, effort);
        if (first instanceof Decision.OverQuota) {
            return decideAlone(otherwise, untried, effort);
        }
        if (!(first instanceof Decision.Nowhere nowhere)) {
            return first;
        }
        Decision second = decideAlone(otherwise, untried, effort);
        if (second instanceof Decision.Nowhere too) {
            return nowhere.nor(too);
        }
        if (second instanceof Decision.OverQuota over) {
            // It stays parked by its clusters, since room for the earlier revision must wake it too.
            String shortfall = nowhere.shortfall() == null ? "" : ". " + nowhere.shortfall();
            return new Decision.Nowhere(
                    nowhere.rejections(),
                    over.why() + ". Revision " + ticket.revision() + " cannot stand in for it" + shortfall,
                    nowhere.shares());
        }
        return second.chosen().isEmpty() ? first : second;
    }

    private Decision decideAlone(QueuedWorkload ticket, Predicate<Cluster> untried, Effort effort) {
        Optional<String> unaffordable = accounts.objection(ticket);
        if (unaffordable.isPresent()) {
            return new Decision.OverQuota(unaffordable.get());
        }
        return withinQuota(ticket, Scheduler.decide(ticket, fleet.clusters(), untried, effort), effort);
    }

    /** The same, but a bundle that keeps together and fits nowhere costs no visit to every node, and has no reasons. */
    Decision preview(QueuedWorkload ticket, Effort effort) {
        if (ticket.spread() != Spread.TOGETHER
                || ticket.otherwise() != null
                || accounts.objection(ticket).isPresent()) {
            return decide(ticket, cluster -> true, effort);
        }
        return Scheduler.choose(ticket, fleet.clusters(), effort)
                .map(chosen -> withinQuota(ticket, chosen, effort))
                .orElseGet(() -> new Decision.Nowhere(Map.of(), null));
    }

    private Decision withinQuota(QueuedWorkload ticket, Decision decision, Effort effort) {
        return accounts.objection(ticket, decision.chosen())
                .map(why -> cheaperThan(decision, effort).orElseGet(() -> new Decision.OverQuota(why)))
                .orElse(decision);
    }

    /** A DaemonSet or an override costs more in one cluster than in another. */
    private Optional<Decision> cheaperThan(Decision decision, Effort effort) {
        if (!(decision instanceof Decision.Chosen dear)) {
            return Optional.empty();
        }
        QueuedWorkload ticket = dear.ticket();
        if (ticket.variants().selectors().isEmpty()
                && ticket.request().podSets().stream().noneMatch(pods -> pods.kind() == RunnableKind.DAEMON_SET)) {
            return Optional.empty();
        }
        return Scheduler.choose(
                        ticket,
                        fleet.clusters(),
                        chosen -> accounts.objection(ticket, List.of(chosen)).isEmpty(),
                        effort)
                .map(Decision.class::cast);
    }
}
