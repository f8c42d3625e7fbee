package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.function.Predicate;

/** An acknowledged submission is durable. A decision is committed before any agent hears of it. */
final class CommittedFirst extends Promise {
    CommittedFirst(Simulation world) {
        super(world);
    }

    @Override
    void acknowledged(Workload workload) {
        int stored = world.database
                .find(workload.id())
                .map(row -> row.revision().number())
                .orElse(0);
        if (stored < workload.revision().number() && !world.database.hasDeleted(workload.id())) {
            throw broken(workload.key() + " was acknowledged, and is not in the database");
        }
    }

    @Override
    void sent(Site site, ServerMessage message) {
        if (message instanceof ServerMessage.Run run) {
            require(site, run.delegation(), Order.Goal.RUN);
        } else if (message instanceof ServerMessage.Allow allow) {
            require(site, allow.delegation(), Order.Goal.RUN);
        } else if (message instanceof ServerMessage.Reserve reserve) {
            require(site, reserve.delegation(), Order.Goal.RESERVE);
        } else if (message instanceof ServerMessage.Withdraw withdraw) {
            require(site, withdraw.delegation(), Order.Goal.WITHDRAW);
        } else if (message instanceof ServerMessage.Remove remove
                && !world.database.hasDeleted(remove.attempt().workload())) {
            require(site, remove.attempt(), attempt -> !attempt.takesRoom());
        } else if (message instanceof ServerMessage.Stored stored) {
            require(
                    site,
                    stored.attempt(),
                    attempt -> world.database
                            .find(stored.attempt().workload())
                            .orElseThrow()
                            .runs()
                            .createdBy(attempt)
                            .containsAll(stored.created()));
        }
    }

    private void require(Site site, Delegation order, Order.Goal goal) {
        require(
                site,
                order.attempt(),
                attempt -> attempt.goal() == goal && attempt.order().revision() == order.revision());
    }

    private void require(Site site, AttemptId id, Predicate<Attempt> agrees) {
        if (world.committed(site, id).filter(agrees).isEmpty()) {
            throw broken(site.name + " is told something of attempt " + id + " that is not committed");
        }
    }
}
