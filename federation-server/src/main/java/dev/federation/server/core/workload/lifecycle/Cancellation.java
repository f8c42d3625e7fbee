package dev.federation.server.core.workload.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.stream.Stream;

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
        Revision good = workload.revisions().toGoBackTo();
        if (good != null && workload.isLatest(good)) {
            throw declined(workload, "it has no earlier revision to go back to; roll it back, or delete it");
        }
        if (good != null && revision.wasSent() && !running.isEmpty()) {
            update.fail(Outcome.CANCELLED, message);
            revert(update, good);
            update.note("Reverting", message + ". It goes back to revision " + good.number());
        } else if (outcome != null && running.stream().anyMatch(one -> one.isAt(revision) && !one.hasFinished())) {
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
            Stream<Attempt> newer = update.workload().staying().stream().skip(1);
            newer.filter(Attempt::isPresent).forEach(one -> update.moveEviction(one, EvictionReason.DISPLACED));
        }
    }

    private static DeclinedException declined(Workload workload, String why) {
        return DeclinedException.conflict("Workload " + workload.key() + " cannot be cancelled: " + why);
    }
}
