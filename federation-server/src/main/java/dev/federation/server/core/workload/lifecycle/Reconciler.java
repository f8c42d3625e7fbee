package dev.federation.server.core.workload.lifecycle;

import dev.federation.server.core.workload.Event;

/**
 * Decides what follows from a workload's state. Only its steps change a phase. It is idempotent: without a new event, a
 * second run changes nothing.
 */
final class Reconciler {
    private Reconciler() {}

    static void reconcile(WorkloadUpdate update) {
        handleRequests(update);
        RunTracker.settleRuns(update);
        PermitGate.settleChecks(update);
        if (update.workload().isOnHold()) {
            return;
        }
        if (update.workload().deleting()) {
            Removals.removeEverything(update);
            return;
        }
        Races.decide(update);
        Rollouts.concludeRevision(update);
        StartTimeout.confirmOrWithdraw(update);
        Rollouts.haltIfStuck(update);
        PermitGate.expireDeadlines(update);
        Queueing.expireDeadlines(update);
        Rollouts.chooseRevisionToServe(update);
        Removals.cleanUpFinished(update);
        Evictions.retireAttempts(update);
        CronJobHandover.suspendReplaced(update);
        PermitGate.stopNeedlessWaits(update);
        Queueing.updateReason(update);
        RunTracker.forgetUnusedRuns(update);
    }

    /** The events that ask for something once, rather than stating a fact that lasts. */
    private static void handleRequests(WorkloadUpdate update) {
        update.on(Event.Submitted.class, NewRevision::start);
        update.on(Event.AboutChecks.class, NewRevision::removeWhatRerunReplaces);
        update.on(Event.Cancelled.class, Cancellation::cancel);
        update.on(Event.Rescheduled.class, Rescheduling::move);
        update.on(Event.Placed.class, Placing::place);
        update.on(Event.HoldEnded.class, PermitGate::giveRoomBack);
        update.on(Event.Evicted.class, Evictions::evict);
        update.on(Event.ClusterUsable.class, Evictions::callOff);
        update.on(Event.ClusterExcluded.class, Races::exclude);
        update.on(Event.ClusterRemoved.class, Removals::forgetCluster);
        update.on(Event.Reported.class, Removals::takeConfirmation);
        update.on(Event.Surveyed.class, RestoreHolds::compareWithSurvey);
        update.on(Event.Resumed.class, RestoreHolds::resume);
    }
}
