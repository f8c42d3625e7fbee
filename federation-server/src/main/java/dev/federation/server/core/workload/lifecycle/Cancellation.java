package dev.federation.server.core.workload.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Workload;
import java.util.List;

/** Stops the latest revision. Cancelling an update takes nothing down: its clusters go back to the last good one. */
final class Cancellation {
    private Cancellation() {}

    static void cancel(WorkloadUpdate update, Event.Cancelled request) {
        Workload workload = update.workload();
        Revision revision = workload.revision();
        Outcome outcome = workload.outcome();
        if (workload.isOnHold()) {
            throw declined(
                    workload, "it came out of a backup, and may have changed since; resume it first, or delete it");
        }
        if (request.revision() != null && request.revision() != revision.number()) {
            throw declined(workload, "it is at revision " + revision.number() + ", not " + request.revision());
        }
        if (workload.isReverting()) {
            return;
        }
        String message = "Cancelled by " + request.by();
        List<Attempt> running = workload.attempts(Attempt::mayRun);
        Revision good = workload.revisions().lastGood() == null
                ? workload.revisions().previous()
                : workload.revisions().lastGood();
        if (good == null
                && running.stream()
                        .anyMatch(attempt -> attempt.isAt(revision) && isUnfinishedMigratedUpdate(attempt))) {
            throw declined(
                    workload,
                    "its update began under release 0.1.0, which kept no revision to go back to; "
                            + "roll it back, or delete it");
        }
        if (good != null && revision.wasSent() && !running.isEmpty()) {
            update.fail(Outcome.CANCELLED, message);
            revert(update, good);
            update.note("Reverting", message + ". It goes back to revision " + good.number());
        } else if (outcome != null
                && running.stream().anyMatch(attempt -> attempt.isAt(revision) && !attempt.hasFinished())) {
            // A revision fails with its first Pod or Job. The rest can still be stopped, and the outcome stands.
            running.forEach(update::remove);
            update.forgetPrevious();
            update.note(Outcome.CANCELLED, message);
        } else if (workload.isLive() && !revision.wasSent() && !running.isEmpty()) {
            update.fail(Outcome.CANCELLED, message + ". The previous revision stays as it is");
        } else if (workload.isLive()) {
            running.forEach(update::remove);
            update.forgetPrevious();
            update.fail(Outcome.CANCELLED, message);
        } else if (outcome == null) {
            throw declined(workload, "it is being deleted");
        } else if (!outcome.isCancellation()) {
            throw declined(workload, "it has " + (outcome.succeeded() ? "succeeded" : "failed") + " already");
        }
    }

    /** The queue does the rest, since the good revision must fit like any other update. */
    private static void revert(WorkloadUpdate update, Revision good) {
        update.move(new RevisionPhase.Ended(requireNonNull(update.workload().outcome()), true, true));
        update.set(update.revisions().withPrevious(good));
        update.set(update.queue().because(null));
        // An evicted copy gets no update, so one that is being drained stays if it has no replacement yet.
        boolean unreplaced = update.workload().staying().isEmpty();
        for (Attempt attempt : update.attempts(Attempt::mayRun)) {
            if (attempt.eviction() == EvictionReason.DISPLACED
                    || (unreplaced && attempt.eviction() == EvictionReason.DRAINED)) {
                update.moveEviction(attempt, null);
            }
        }
        if (good.policy().usesOneCluster()) {
            // The oldest copy is the one that the good revision had, so the data is there.
            update.workload().staying().stream()
                    .skip(1)
                    .filter(Attempt::isPresent)
                    .forEach(newer -> update.moveEviction(newer, EvictionReason.DISPLACED));
        }
    }

    /** That release forgot the previous revision once the services were available, even if a Job had not succeeded. */
    private static boolean isUnfinishedMigratedUpdate(Attempt attempt) {
        List<ObjectRef> migrated = attempt.order().runs().stream()
                .filter(RunKey::isMigrated)
                .map(RunKey::object)
                .toList();
        return !attempt.finishes()
                && attempt.order().update().revisedAt() != 0
                && attempt.spec().podSets().stream()
                        .anyMatch(pods -> pods.finishes()
                                && migrated.contains(pods.ref())
                                && !attempt.isIn(pods, RunnableStatus.State.SUCCEEDED));
    }

    private static DeclinedException declined(Workload workload, String why) {
        return DeclinedException.conflict("Workload " + workload.key() + " cannot be cancelled: " + why);
    }
}
