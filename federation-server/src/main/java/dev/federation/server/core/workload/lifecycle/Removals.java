package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.wire.Report;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Workload;
import java.util.function.Predicate;

/** Removes attempts from their clusters, and forgets those that have gone. */
final class Removals {
    private Removals() {}

    static void removeEverything(WorkloadUpdate update) {
        update.attempts(Attempt::mayRun).forEach(update::remove);
        update.releaseRoom();
    }

    /** A losing candidate in a silent cluster is not waited for, since its agent removes stand-in pods by itself. */
    static boolean isGone(Workload workload, Event event) {
        Predicate<Attempt> awaited = one -> !one.isGone() && (one.goal() != Order.Goal.RELEASE || one.isSeen());
        return (event instanceof Event.Deleted deleted && deleted.force())
                || (workload.deleting() && !workload.hasAttempt(awaited));
    }

    /** Removes a finished run once its logs are stored. Services are never cleaned up. */
    static void cleanUpFinished(WorkloadUpdate update) {
        for (Attempt attempt : Deadlines.finished(update.workload())) {
            if (update.isDue(Deadlines.ofCleanUp(update.workload(), attempt))) {
                update.remove(attempt);
                update.note(attempt, "CleaningUp", "Its outcome and logs are stored, so its objects are removed");
            }
        }
    }

    /** The agent has answered an order to withdraw or remove. An answer to the first does not answer the second. */
    static void takeConfirmation(WorkloadUpdate update, Event.Reported reported) {
        Attempt attempt = reported.subjectIn(update.workload()).orElse(null);
        if (attempt == null || !(reported.report() instanceof Report.Ended ended)) {
            return;
        }
        if (attempt.goal() == Order.Goal.WITHDRAW) {
            StartTimeout.answered(update, attempt, ended.ending());
        } else if (attempt.takesRoom() || ended.ending() != Report.Ending.REMOVED) {
            return;
        } else if (attempt.isAbandoned()) {
            update.drop(attempt);
            update.note(attempt, "Removed", "Nothing of attempt " + attempt.number() + " is left");
        } else if (attempt.withdrawnBecause() != null && update.workload().outcome() == null) {
            StartTimeout.requeue(update, attempt);
        } else {
            left(update, attempt);
        }
    }

    /** The attempt has left its cluster. A workload that has ended remembers where it last ran. */
    static void left(WorkloadUpdate update, Attempt attempt) {
        if (update.workload().isOver() && !attempt.isEvicted()) {
            update.move(attempt, new AttemptPhase.Gone());
        } else {
            update.drop(attempt);
        }
    }

    /** The cluster was removed by force. What may still run there must not start elsewhere, unless it does anyway. */
    static void forgetCluster(WorkloadUpdate update, Event.ClusterRemoved removed) {
        PermitGate.forgetCluster(update, removed.cluster());
        update.workload().existingIn(removed.cluster()).ifPresent(attempt -> forget(update, attempt));
    }

    private static void forget(WorkloadUpdate update, Attempt attempt) {
        if (!attempt.isPlaced()) {
            update.drop(attempt);
        } else if (attempt.isEvicted() || update.attempts(Attempt::isPresent).size() > 1) {
            update.drop(attempt);
            update.note(attempt, Outcome.CLUSTER_REMOVED, "Attempt " + attempt.number() + " may still run there");
            if (attempt.policy().usesEveryCluster()) {
                // A cluster that joins under this name later is another one, and has run nothing.
                update.set(update.runs().retaining((key, run) -> run.attempt() != attempt.number()));
            }
        } else {
            update.fail(
                    Outcome.CLUSTER_REMOVED,
                    "Cluster " + attempt.cluster() + " was removed by force; the workload may still run there");
            update.forgetPrevious();
            left(update, attempt);
        }
    }
}
