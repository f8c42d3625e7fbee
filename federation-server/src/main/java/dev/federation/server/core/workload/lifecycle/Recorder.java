package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.wire.Report;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.HistoryEntry;
import dev.federation.server.core.workload.Mode;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Workload;
import java.util.Set;
import java.util.stream.Stream;

/** Stores the facts that an event brings. It changes no phase: {@link Reconciler} decides what follows from them. */
final class Recorder {
    private Recorder() {}

    static void record(WorkloadUpdate update) {
        update.on(Event.Reported.class, Recorder::report);
        update.on(Event.ClusterUnseen.class, Recorder::clusterUnseen);
        update.on(Event.ClusterLabelled.class, Recorder::clusterLabels);
        update.on(Event.NodesPreferred.class, Recorder::preferredNodes);
        update.on(Event.RunsLimited.class, Recorder::runLimits);
        update.on(Event.LogsStored.class, Recorder::logsStored);
        update.on(Event.NotPlaced.class, Recorder::pendingReason);
        update.on(Event.ChecksDefined.class, CheckRecorder::definitions);
        update.on(Event.Answered.class, CheckRecorder::externalAnswer);
        update.on(Event.CheckReported.class, CheckRecorder::result);
        update.on(Event.Deleted.class, Recorder::deletion);
        update.on(Event.Restored.class, Recorder::restore);
    }

    private static void report(WorkloadUpdate update, Event.Reported reported) {
        Attempt attempt = reported.subjectIn(update.workload()).orElse(null);
        if (attempt == null) {
            return;
        }
        Report report = reported.report();
        if (report instanceof Report.Progress progress && attempt.mayRun() && answers(progress, attempt.order())) {
            progress(update, attempt, progress);
        } else if (report instanceof Report.Observed event && attempt.isPlaced()) {
            String message = event.object() + ": " + event.message();
            update.note(new HistoryEntry(event.at(), event.reason(), message, attempt.cluster(), event.uid()));
        } else if (report instanceof Report.Removing removal && !attempt.isActive() && !attempt.isTentative()) {
            update.set(attempt.with(attempt.observed().waitingFor(removal.waitingFor())));
        } else if (report instanceof Report.Reservation race
                && race.room() == Report.Room.SOUGHT
                && attempt.isCandidate()) {
            update.set(attempt.with(attempt.observed().waitingFor(race.message())));
        }
    }

    /** A report from before the cluster got its present revision or share may still be on its way. */
    private static boolean answers(Report.Progress report, Order order) {
        if (report.sequence() != null && report.sequence() != order.update().sequence()) {
            return false;
        }
        Stream<NamedObject> reported = report.runnables().stream().map(one -> new NamedObject(one.ref(), one.digest()));
        return report.revision() == order.revision()
                && (!order.update().resized() || reported.allMatch(order.spec().objects()::contains));
    }

    private static void progress(WorkloadUpdate update, Attempt attempt, Report.Progress report) {
        Order order = report.applied() ? attempt.order().applied(report.droppedRemain()) : attempt.order();
        update.set(attempt.with(order).with(attempt.observed().updatedBy(report, attempt)));
        Report.Refusal refusal = report.refusal();
        if (refusal != null && !refusal.equals(attempt.observed().refusal()) && !attempt.isEvicted()) {
            update.note(attempt, "Refused", refusal.message());
        }
    }

    /** What has come to its end stays known, so an outage does not make it {@code Unknown}. */
    private static void clusterUnseen(WorkloadUpdate update, Event.ClusterUnseen unseen) {
        boolean idle = update.workload().idleSince().isPresent();
        update.attemptIn(unseen.cluster(), one -> one.isSeen() && !one.isHeld() && !(idle && one.isPlaced()))
                .ifPresent(one -> update.set(one.with(one.observed().unseenSince(unseen.lastSeen()))));
    }

    private static void clusterLabels(WorkloadUpdate update, Event.ClusterLabelled event) {
        update.attemptIn(event.cluster(), Attempt::isPlaced)
                .ifPresent(one -> update.set(one.withClusterLabels(event.labels())));
    }

    private static void preferredNodes(WorkloadUpdate update, Event.NodesPreferred event) {
        update.attemptIn(event.cluster(), attempt -> attempt.isPlaced() || attempt.isCandidate())
                .ifPresent(attempt -> update.set(attempt.with(attempt.order().steered(event.preferredNodes()))));
    }

    private static void runLimits(WorkloadUpdate update, Event.RunsLimited event) {
        update.attemptIn(event.cluster(), Attempt::isPlaced)
                .ifPresent(one -> update.set(one.with(one.order().withOneRunAtATime(event.cronJobs()))));
    }

    /** The event comes only once, so it counts even while a later revision waits, which may yet come to nothing. */
    private static void logsStored(WorkloadUpdate update, Event.LogsStored stored) {
        update.attempts(one -> one.number() == stored.attempt() && one.isActive() && one.hasFinished())
                .forEach(attempt -> update.set(attempt.withLogsStored()));
    }

    /** Only the first reason goes into the history, because the message changes with the fleet. */
    private static void pendingReason(WorkloadUpdate update, Event.NotPlaced parked) {
        Workload workload = update.workload();
        QueueState queue = workload.queue();
        PendingReason why = parked.why();
        if (!Permits.jobWaits(workload).isEmpty()) {
            // The checks' Jobs stay the reason, since they are what closes their clusters to the revision.
            return;
        }
        if (why != null && queue.why() == null) {
            update.note(why.reason(), why.message());
            // The wait for a cluster that joined later starts now, not at the submission.
            queue = workload.hasBegun() && workload.isCovered() ? queue.restarted(update.now) : queue;
        }
        update.set(queue.because(why));
    }

    /** Deleting ends a restore's hold, since only the removal that the user asked for can be ordered from now on. */
    private static void deletion(WorkloadUpdate update, Event.Deleted unused) {
        if (!update.workload().deleting()) {
            update.note("Deleting", "Removing its objects");
        }
        update.set(update.workload().markedDeleting());
    }

    private static void restore(WorkloadUpdate update, Event.Restored unused) {
        update.set(update.workload().with(new Mode.RestoreHold(update.workload().deleting(), null, Set.of())));
        update.note(
                Mode.RestoreHold.REASON,
                "It came out of a backup. Nothing is done for it until its state is confirmed");
    }
}
