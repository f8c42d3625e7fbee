package dev.federation.server.core.workload;

import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/** The Job of a check is a workload of its own, so it runs once, like any other. This is what it says to its check. */
public final class CheckJobs {
    private CheckJobs() {}

    public static CheckResult verdict(Workload job, boolean gone) {
        String by = "workload " + job.key();
        Outcome outcome = job.outcome();
        if (outcome != null) {
            return outcome.succeeded()
                    ? CheckResult.passed("", by)
                    : CheckResult.failed(WorkloadStatus.of(job).describe(), by);
        }
        if (gone || job.deleting()) {
            return CheckResult.failed("Its Job was deleted before it finished", by);
        }
        WorkloadStatus status = WorkloadStatus.of(job);
        return CheckResult.pending(
                by + " is " + status.phase() + (status.message() == null ? "" : ": " + status.message()));
    }

    /** Whether it fits nowhere, perhaps for the very room that is held for the workload that it checks. */
    public static boolean lacksRoom(Workload job) {
        return job.isLive() && Queueing.isParked(job);
    }

    /** Whether it can be dropped without cutting anything short, as a migration must not be. */
    public static boolean hasNotBegun(Workload job) {
        return job.isLive() && job.attempts().isEmpty();
    }

    /** A check's Job runs in the cluster that was asked about, and a first placement follows it there. */
    static Optional<PlacementRequest.Tie> tie(Workload workload) {
        CheckRequest question = workload.answers();
        if (question != null) {
            return Optional.of(new PlacementRequest.Tie(
                    question.cluster(), "It checks work that is bound for " + question.cluster(), true));
        }
        return workload.permit()
                .lastCluster()
                .filter(last -> !workload.permit().granted()
                        && workload.attempts().isEmpty()
                        && !last.checks().isEmpty())
                .map(last -> new PlacementRequest.Tie(
                        last.cluster(),
                        "The Job of check " + last.checks().get(0).name() + " ran in " + last.cluster(),
                        false));
    }

    /** A failover waits for no quota, so neither does a Job that it waits for. */
    static boolean servesFailover(Workload workload) {
        CheckRequest question = workload.answers();
        return question != null && question.failover();
    }

    /** Whoever may submit could otherwise replace the Job with one that passes. */
    static void requireNone(Workload workload) {
        CheckRequest question = workload.answers();
        if (question != null) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Workload " + workload.key() + " is the Job of check " + question.check() + " for workload "
                            + question.key() + ", and cannot be changed; send that one with rerun=true instead");
        }
    }
}
