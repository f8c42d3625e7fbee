package dev.federation.server.core.workload.demand;

import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.status.WorkloadStatus;

/** The Job of a check is a workload of its own, so that it runs once like any other. This links it to its check. */
public final class CheckJobs {
    private CheckJobs() {}

    public static CheckResult resultOf(Workload job, boolean gone) {
        String by = "workload " + job.key();
        Outcome outcome = job.outcome();
        WorkloadStatus status = WorkloadStatus.of(job);
        if (outcome != null) {
            return outcome.succeeded() ? CheckResult.passed("", by) : CheckResult.failed(status.describe(), by);
        }
        if (gone || job.deleting()) {
            return CheckResult.failed("Its Job was deleted before it finished", by);
        }
        return CheckResult.pending(
                by + " is " + status.phase() + (status.message() == null ? "" : ": " + status.message()));
    }

    /** Whether the Job fits nowhere, perhaps because its room is held for the workload that it checks. */
    public static boolean lacksRoom(Workload job) {
        return job.isLive() && job.queue().isUnschedulable();
    }

    /** Whether the Job can be deleted without cutting anything short, such as a migration. */
    public static boolean hasNotBegun(Workload job) {
        return job.isLive() && job.placed().isEmpty();
    }

    /** Whoever may submit could otherwise replace a check's Job with one that passes. */
    public static void requireNone(Workload workload) {
        CheckRequest request = workload.answers();
        if (request != null) {
            throw DeclinedException.conflict(
                    "Workload " + workload.key() + " is the Job of check " + request.check() + " for workload "
                            + request.key() + ", and cannot be changed; send that one with rerun=true instead");
        }
    }
}
