package dev.federation.server.control;

import dev.federation.api.facts.Feature;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Declined;
import dev.federation.server.lifecycle.Event;
import dev.federation.server.lifecycle.Lifecycle;
import dev.federation.server.lifecycle.Tickets;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.scheduling.Decision;
import dev.federation.server.scheduling.Effort;
import dev.federation.server.scheduling.Scheduler;
import dev.federation.server.scheduling.Summary;
import dev.federation.server.scheduling.fleet.Ticket;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;

/** Moves workloads on request. */
public final class Moves {
    private final Fleet fleet;
    private final Workloads workloads;
    private final InstantSource clock;

    Moves(Fleet fleet, Workloads workloads, InstantSource clock) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.clock = clock;
    }

    /** Without {@code force}, nothing is taken down unless another cluster could take it now. */
    public Supplier<Workload> reschedule(WorkloadKey key, boolean force) {
        Workload workload = workloads.require(key);
        Event event = new Event.Rescheduled(force);
        // Stepping changes nothing, and lets the life cycle's own objections come first.
        Lifecycle.step(workload, event, clock.instant());
        workload.presence()
                .filter(attempt -> attempt.sighting().lastSeen() == null)
                .flatMap(attempt -> unsafeToLeave(fleet.get(attempt.cluster()), attempt))
                .ifPresent(why -> {
                    throw new Declined(Declined.Why.CONFLICT, "Workload " + key + " cannot be moved. " + why);
                });
        Optional<Ticket> moving = workload.presence()
                .filter(attempt -> !force && attempt.stands())
                .map(attempt -> Tickets.toMove(workload, attempt));
        if (moving.isPresent()
                && Scheduler.decide(moving.get(), fleet.clusters(), cluster -> true, new Effort())
                        instanceof Decision.Nowhere nowhere) {
            throw new Declined(
                    Declined.Why.CONFLICT,
                    "Workload " + key + " has nowhere else to go; pass force=true to have it wait. "
                            + Summary.of(nowhere.rejections()));
        }
        return workloads.applyAndFollow(workload.id(), event);
    }

    /** Why the member's agent cannot be trusted to remove the attempt and spare its PVCs and runs; empty if it can. */
    static Optional<String> unsafeToLeave(Member member, Attempt attempt) {
        return attempt.content().needsSafeRemoval() && !member.cluster.has(Feature.SAFE_REMOVAL)
                ? Optional.of("The agent of " + member.name() + " lacks the feature " + Feature.SAFE_REMOVAL.id()
                        + "; upgrade it")
                : Optional.empty();
    }
}
