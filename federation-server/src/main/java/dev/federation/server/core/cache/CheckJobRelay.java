package dev.federation.server.core.cache;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.demand.CheckJobs;
import org.jspecify.annotations.Nullable;

/**
 * Passes news between a check's Job and the workload that waits for the check. It does so within the turn, so that a
 * restart cannot leave the two out of step.
 */
final class CheckJobRelay {

    private CheckJobRelay() {}

    static void relay(WorkloadCache cache, @Nullable Workload before, @Nullable Workload after) {
        Workload workload = after == null ? requireNonNull(before) : after;
        CheckRequest request = workload.answers();
        if (request != null) {
            cache.applyIfKnown(
                    request.workload(), new Event.CheckReported(request, CheckJobs.resultOf(workload, after == null)));
            if (after != null && CheckJobs.hasNotBegun(after) && !cache.awaitsResult(request)) {
                // The Job was in a cluster when its result ceased to be wanted, and has been withdrawn since.
                cache.apply(after.id(), new Event.Deleted(false));
            } else if (after != null && CheckJobs.lacksRoom(after)) {
                cache.applyIfKnown(
                        request.workload(),
                        new Event.HoldEnded("The Job of check " + request.check() + " has no room"));
            }
        } else if (before != null) {
            for (CheckRequest earlier : Permits.requests(before)) {
                Workload job = cache.lookUp(earlier.id());
                if (job != null && CheckJobs.hasNotBegun(job) && !cache.awaitsResult(earlier)) {
                    cache.apply(job.id(), new Event.Deleted(false));
                }
            }
        }
    }
}
