package dev.federation.server.core.cache;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.status.WorkloadStatus;
import org.jspecify.annotations.Nullable;

/**
 * Passes news between a check's Job and the workload that waits for the check. It does so within the turn, so that a
 * restart cannot leave the two out of step.
 */
public final class CheckJobRelay {

    private CheckJobRelay() {}

    static void relay(WorkloadCache cache, @Nullable Workload before, @Nullable Workload after) {
        Workload workload = after == null ? requireNonNull(before) : after;
        CheckRequest request = workload.answers();
        if (request != null) {
            cache.applyIfKnown(request.workload(), new Event.CheckReported(request, resultOf(workload, after == null)));
            if (after != null && hasNotBegun(after) && !cache.awaitsResult(request)) {
                // The Job was in a cluster when its result ceased to be wanted, and has been withdrawn since.
                cache.apply(after.id(), new Event.Deleted(false));
            } else if (after != null && lacksRoom(after)) {
                cache.applyIfKnown(
                        request.workload(),
                        new Event.HoldEnded("The Job of check " + request.check() + " has no room"));
            }
        } else if (before != null) {
            for (CheckRequest earlier : Permits.requests(before)) {
                Workload job = cache.lookUp(earlier.id());
                if (job != null && hasNotBegun(job) && !cache.awaitsResult(earlier)) {
                    cache.apply(job.id(), new Event.Deleted(false));
                }
            }
        }
    }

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
    private static boolean lacksRoom(Workload job) {
        return job.isLive() && job.queue().isUnschedulable();
    }

    /** Whether the Job can be deleted without cutting anything short, such as a migration. */
    private static boolean hasNotBegun(Workload job) {
        return job.isLive() && job.placed().isEmpty();
    }
}
