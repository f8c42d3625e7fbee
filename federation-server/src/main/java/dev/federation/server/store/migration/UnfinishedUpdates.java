package dev.federation.server.store.migration;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Revisions;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Workload;
import java.util.List;

/**
 * Release 0.1.0 forgot the previous revision once an update's services were available, even if its Job had not
 * succeeded. Such an update would pass for a first revision, and cancelling it would remove its services. So it becomes
 * its own last good revision, for which a cancellation is declined.
 */
final class UnfinishedUpdates {
    private UnfinishedUpdates() {}

    static Workload mark(Workload workload) {
        Revisions revisions = workload.revisions();
        boolean unfinished = revisions.toGoBackTo() == null
                && workload.hasAttempt(one -> one.mayRun() && one.isAt(revisions.target()) && awaitsJob(one));
        return unfinished ? workload.with(revisions.withLastGood(revisions.target())) : workload;
    }

    private static boolean awaitsJob(Attempt attempt) {
        // Only the runs of release 0.1.0 have the generation zero.
        List<ObjectRef> runs = attempt.order().runs().stream()
                .filter(run -> run.generation() == 0)
                .map(RunKey::object)
                .toList();
        return attempt.wasRevised()
                && !attempt.finishes()
                && attempt.spec().podSets().stream()
                        .anyMatch(pods -> pods.finishes()
                                && runs.contains(pods.ref())
                                && !attempt.isIn(pods, RunnableStatus.State.SUCCEEDED));
    }
}
