package dev.federation.server.core.workload.lifecycle;

import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.Workload;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Moves a workload on request. The old copy goes first, unless its cluster is unreachable and the user insists. */
final class Rescheduling {
    private static final String REASON = "Rescheduled";
    private static final String WHY = "It was moved from there on request";

    private Rescheduling() {}

    static void move(WorkloadUpdate update, Event.Rescheduled request) {
        Workload workload = update.workload();
        update.requireNoCheckJob();
        require(workload, !workload.deleting(), "it is being deleted");
        require(workload, workload.isLive(), "it has finished; send it with rerun=true to run it again");
        require(workload, !workload.isOnHold(), "it came out of a backup, and may be anywhere; resume it first");
        List<Attempt> staying = workload.staying();
        if (staying.isEmpty()) {
            update.set(workload.queue().forgiving(Instant.MAX));
            update.note(REASON, "No cluster is avoided any more");
        } else if (staying.size() == 1 && workload.policy().usesOneCluster()) {
            leave(update, staying.get(0), request.force());
        } else {
            abandonUnseen(update, request.force());
        }
    }

    private static void leave(WorkloadUpdate update, Attempt attempt, boolean force) {
        Workload workload = update.workload();
        Revision latest = workload.revision();
        String unchecked = "revision " + latest.number() + " has no permit yet, so nothing would run in its place";
        require(workload, latest.isSureOfPermit(), unchecked);
        if (attempt.isSeen() && (!attempt.mayRun() || (attempt.goal() == Order.Goal.WITHDRAW && !force))) {
            return;
        }
        whyItNeedsForce(attempt).ifPresent(why -> require(workload, force, why));
        update.set(QueueState.from(update.now, new QueueState.Move(force, attempt.autoscaled(latest.spec())), null));
        if (workload.halt() != null) {
            update.move(new RevisionPhase.RollingOut());
        }
        if (!attempt.isSeen()) {
            abandon(update, attempt);
            String left = "Attempt " + attempt.number() + " is left in " + attempt.cluster();
            update.note(REASON, left + ", to be removed when that is back");
            return;
        }
        // Only a withdrawal proves that no Pod or Job has run.
        boolean remove = force || attempt.spec().runOnce().isEmpty();
        update.move(attempt, remove ? new AttemptPhase.Removing(WHY, null) : new AttemptPhase.Withdrawing(WHY, null));
        update.note(REASON, "It leaves " + attempt.cluster());
    }

    private static Optional<String> whyItNeedsForce(Attempt attempt) {
        if (!attempt.isSeen()) {
            return Optional.of("cluster " + attempt.cluster()
                    + " cannot be seen, so it may still run there; pass force=true to start another copy");
        }
        if (hasStarted(attempt)) {
            return Optional.of(
                    "a Pod or Job of it has started; pass force=true to stop that and run it again elsewhere");
        }
        return attempt.spec().podSets().stream()
                .flatMap(pods -> pods.template().claims().stream())
                .findAny()
                .map(claim -> "the data in its claims would stay behind; pass force=true to move it without");
    }

    /** A bundle that is spread has no one cluster to leave, but can be made to give up its unreachable copies. */
    private static void abandonUnseen(WorkloadUpdate update, boolean force) {
        List<Attempt> unseen = update.attempts(attempt -> attempt.isPresent() && !attempt.isSeen());
        require(
                update.workload(),
                force && !unseen.isEmpty(),
                "it is spread over clusters; drain one, send another clusterSelector, "
                        + "or pass force=true to give up its copies in those that cannot be seen");
        update.set(QueueState.from(update.now, new QueueState.Move(true, Map.of()), null));
        unseen.forEach(attempt -> abandon(update, attempt));
        String clusters =
                RejectionSummary.some(unseen.stream().map(Attempt::cluster).toList());
        update.note(REASON, "Its copies in " + clusters + " are given up, to be removed when they are back");
    }

    /** A forced move runs the attempt's Jobs again, unless it was being evicted anyway. */
    private static void abandon(WorkloadUpdate update, Attempt attempt) {
        update.abandon(attempt);
        if (!attempt.isEvicted()) {
            update.set(update.runs().without(attempt));
        }
    }

    private static boolean hasStarted(Attempt attempt) {
        return attempt.order().allRuns().stream()
                .flatMap(run -> attempt.observed().of(run.digest()).stream())
                .anyMatch(status ->
                        status.state().started() || status.pods().stream().anyMatch(pod -> pod.node() != null));
    }

    private static void require(Workload workload, boolean condition, String otherwise) {
        if (!condition) {
            throw DeclinedException.conflict("Workload " + workload.key() + " cannot be moved: " + otherwise);
        }
    }
}
