package dev.federation.server.core.engine;

import dev.federation.api.facts.ClaimUse;
import dev.federation.api.facts.Feature;
import dev.federation.api.facts.RunnableKind;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.core.workload.demand.QueuedWorkloads;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;

/** Moves workloads on request. */
public final class Rescheduler {
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final InstantSource clock;

    Rescheduler(Fleet fleet, WorkloadCache workloads, InstantSource clock) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.clock = clock;
    }

    /** Without {@code force}, nothing is taken down unless another cluster could take it now. */
    public Supplier<Workload> reschedule(WorkloadKey key, boolean force) {
        Workload workload = workloads.require(key);
        Event event = new Event.Rescheduled(force);
        // A dry run, so that the life cycle's own objections come first.
        Lifecycle.step(workload, event, clock.instant());
        workload.staying().stream()
                .findFirst()
                .filter(attempt -> attempt.observed().lastSeen() == null)
                .flatMap(attempt -> unsafeToLeave(fleet.get(attempt.cluster()), attempt))
                .ifPresent(why -> {
                    throw new DeclinedException(
                            DeclinedException.Why.CONFLICT, "Workload " + key + " cannot be moved. " + why);
                });
        Optional<QueuedWorkload> moving = workload.staying().stream()
                .findFirst()
                .filter(attempt -> !force && attempt.mayRun())
                .map(attempt -> QueuedWorkloads.toMove(workload, attempt));
        if (moving.isPresent()
                && Scheduler.decide(moving.get(), fleet.clusters(), cluster -> true, new CycleState())
                        instanceof Decision.Unschedulable nowhere) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Workload " + key + " has nowhere else to go; pass force=true to have it wait. "
                            + RejectionSummary.of(nowhere.rejections()));
        }
        return workloads.applyAndFollow(workload.id(), event);
    }

    /** Why the member's agent cannot be trusted to remove the attempt and spare its PVCs and runs; empty if it can. */
    static Optional<String> unsafeToLeave(Member member, Attempt attempt) {
        return needsSafeRemoval(attempt.spec()) && !member.cluster.has(Feature.SAFE_REMOVAL)
                ? Optional.of("The agent of " + member.name() + " lacks the feature " + Feature.SAFE_REMOVAL.id()
                        + "; upgrade it")
                : Optional.empty();
    }

    /** Whether removing it can take a CronJob's run or a StatefulSet's PVCs along, unless the agent spares them. */
    private static boolean needsSafeRemoval(WorkloadSpec spec) {
        return spec.podSets().stream()
                .anyMatch(pods -> pods.kind() == RunnableKind.CRON_JOB
                        || pods.template().claims().stream().anyMatch(ClaimUse::perPod));
    }
}
