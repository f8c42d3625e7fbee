package dev.federation.server.core.cache;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.demand.CheckJobs;
import org.jspecify.annotations.Nullable;

/** A check and its Job hear of each other within the turn, so that no restart can come between them. */
final class CheckJobRelay {

    private CheckJobRelay() {}

    static void relay(WorkloadCache cache, @Nullable Workload before, @Nullable Workload after) {
        Workload workload = after == null ? requireNonNull(before) : after;
        CheckRequest question = workload.answers();
        if (question != null) {
            cache.applyIfKnown(
                    question.workload(), new Event.Judged(question, CheckJobs.verdict(workload, after == null)));
            if (after != null && CheckJobs.hasNotBegun(after) && !cache.awaitsResult(question)) {
                // It was in a cluster when its question closed, and has been withdrawn since.
                cache.apply(after.id(), new Event.Deleted(false));
            } else if (after != null && CheckJobs.lacksRoom(after)) {
                cache.applyIfKnown(
                        question.workload(),
                        new Event.HoldEnded("The Job of check " + question.check() + " has no room"));
            }
        } else if (before != null) {
            for (CheckRequest asked : Permits.requests(before)) {
                Workload job = cache.lookUp(asked.id());
                if (job != null && CheckJobs.hasNotBegun(job) && !cache.awaitsResult(asked)) {
                    cache.apply(job.id(), new Event.Deleted(false));
                }
            }
        }
    }
}
