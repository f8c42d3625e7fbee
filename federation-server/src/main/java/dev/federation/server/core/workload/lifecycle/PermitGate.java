package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.text.Durations;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.CheckState;
import dev.federation.server.core.workload.ClusterPermit;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Holds a revision back until its checks have passed. A check that fails or times out lets nothing through. */
final class PermitGate {
    private PermitGate() {}

    /**
     * Asks the checks that are not Jobs, once, about the first cluster that has room. A first placement holds that room
     * meanwhile. An update needs no hold, because it has the room of what it replaces.
     */
    static void ask(WorkloadUpdate update, Event.Placed placed) {
        Permit permit = update.workload().permit();
        if (update.workload().placed().isEmpty()) {
            holdRoom(update, update.revision(), placed);
        }
        if (permit.request() == null) {
            Instant deadline = update.now.plus(update.revision().permitTimeout());
            update.set(permit.asked(new Permit.Request(placed.cluster(), update.now, deadline)));
            update.note(placed.cluster(), "Waiting", "Asking " + CheckState.list(permit.unpassed()));
        }
    }

    /** The Jobs run one at a time in the chosen cluster. Those that have passed there do not run again. */
    static void startJobs(WorkloadUpdate update, Revision revision, Event.Placed placed) {
        Workload workload = update.workload();
        Permit permit = revision.permit();
        List<CheckState> jobs =
                permit.jobs().stream().map(CheckState::unanswered).toList();
        int number = Math.max(workload.revisions().lastPermitNumber(), placed.lastLostNumber()) + 1;
        boolean failover = workload.staying().size() < workload.placed().size();
        ClusterPermit started = permit.in(placed.cluster())
                .orElse(new ClusterPermit(placed.cluster(), number, jobs, failover, null))
                .until(update.now.plus(revision.permitTimeout()));
        if (Permits.holdsRoomForJobs(workload, revision)) {
            holdRoom(update, revision, placed);
        }
        update.set(revision.with(permit.with(started)));
        update.note(placed.cluster(), "Waiting", "Asking " + CheckState.list(started.checks()));
    }

    /** Acts on the checks that have failed, and on the clusters whose Jobs have all passed. */
    static void settleChecks(WorkloadUpdate update) {
        Workload workload = update.workload();
        if (workload.isLive() && !workload.wasSent()) {
            workload.permit().failure().ifPresent(check -> fail(update, Outcome.CHECK_FAILED, check.describeOutcome()));
            if (!workload.permit().hasPassed() && workload.permit().request() == null) {
                // A new check has been defined, and the room was held for an earlier wait.
                workload.attempts(one -> one.isTentative() && one.isAt(workload.revision()))
                        .forEach(update::drop);
            }
        }
        settleJobs(update, Outcome.CHECK_FAILED);
    }

    static void expireDeadlines(WorkloadUpdate update) {
        Workload workload = update.workload();
        if (update.isDue(Permits.awaited(workload).map(Permit.Request::deadline))) {
            String within = within(workload.revision());
            List<CheckState> unpassed = workload.permit().unpassed();
            unpassed.forEach(check -> update.set(update.workload().permit().with(check.timedOut(within, update.now))));
            fail(update, Outcome.PERMIT_TIMEOUT, "Did not pass " + within + ": " + CheckState.list(unpassed));
        }
        for (Permits.JobWait wait : Permits.jobWaits(update.workload())) {
            if (update.isDue(Optional.of(wait.deadline()))
                    && Permits.awaits(update.workload(), wait.request(workload))) {
                CheckState late = wait.check().timedOut(within(wait.revision()), update.now);
                CheckRecorder.store(update, wait, wait.permit().with(late));
                settleJobs(update, Outcome.PERMIT_TIMEOUT);
            }
        }
        for (Attempt hold : update.attempts(one -> one.isHeld() && update.isDue(Deadlines.ofPhase(one)))) {
            String time = Durations.format(hold.placement().permit().holdFor());
            giveRoomBack(update, new Event.HoldEnded("It has been held for " + time));
        }
    }

    static void giveRoomBack(WorkloadUpdate update, Event.HoldEnded ended) {
        Workload workload = update.workload();
        for (Attempt hold : workload.attempts(Attempt::isHeld)) {
            if (!workload.permit().hasPassed() || !Permits.jobWaits(workload).isEmpty()) {
                update.note(hold, "RoomGivenBack", ended.why());
            }
            update.releaseRoom();
        }
    }

    /** Ends the waits in clusters that a revision can no longer go to. If one is chosen again, its Jobs go on. */
    static void stopNeedlessWaits(WorkloadUpdate update) {
        for (Revision revision : update.revisions().all()) {
            stopWaiting(update, revision, one -> !Permits.mayGo(update.workload(), revision, one.cluster()));
        }
    }

    /** A cluster that joins under this name later is another one, and must pass the Jobs itself. */
    static void forgetCluster(WorkloadUpdate update, String cluster) {
        for (Revision revision : update.revisions().all()) {
            Revision stopped =
                    stopWaiting(update, revision, one -> one.cluster().equals(cluster));
            update.set(stopped.with(stopped.permit().without(cluster)));
        }
    }

    private static void settleJobs(WorkloadUpdate update, String reasonIfFailed) {
        for (Permits.JobWait wait : Permits.jobWaits(update.workload())) {
            Optional<CheckState> failure = wait.permit().failure();
            if (wait.permit().hasPassed() || failure.isPresent()) {
                stopWaiting(update, wait.revision(), wait.permit()::equals);
                failure.ifPresent(check -> failJob(update, wait, check.describeOutcome(), reasonIfFailed));
                settleJobs(update, reasonIfFailed);
                return;
            }
        }
    }

    /** What runs is left alone. A failed Job of the previous revision only closes that cluster to that revision. */
    private static void failJob(WorkloadUpdate update, Permits.JobWait wait, String failure, String reason) {
        Revision revision = wait.revision();
        String message = wait.cluster() + ": " + failure;
        if (!update.workload().isLatest(revision)) {
            update.note(wait.cluster(), reason, failure);
        } else if (!revision.wasSent() || revision.spec().finishes()) {
            fail(update, reason, !revision.wasSent() && revision.policy().usesOneCluster() ? failure : message);
        } else {
            Rollouts.halt(update, wait.cluster(), reason, message);
        }
    }

    /** Once no Job is waited for, the held room is given up. The placer takes it again in the same turn. */
    private static Revision stopWaiting(WorkloadUpdate update, Revision revision, Predicate<ClusterPermit> where) {
        Permit permit = revision.permit().withEach(one -> where.test(one) ? one.until(null) : one);
        if (!permit.equals(revision.permit())) {
            update.set(revision.with(permit));
            boolean waits = !permit.hasPassed() || permit.clusters().stream().anyMatch(one -> one.deadline() != null);
            if (!waits && update.workload().hasAttempt(Attempt::isHeld)) {
                update.releaseRoom();
            }
        }
        return revision.with(permit);
    }

    private static void fail(WorkloadUpdate update, String reason, String message) {
        Workload workload = update.workload();
        boolean previousRuns = !workload.wasSent() && workload.hasAttempt(Attempt::mayRun);
        update.fail(reason, message + (previousRuns ? ". The previous revision stays as it is" : ""));
    }

    private static void holdRoom(WorkloadUpdate update, Revision revision, Event.Placed placed) {
        Instant until = update.now.plus(revision.placement().permit().holdFor());
        update.set(Placing.newAttempt(update.workload(), placed, new AttemptPhase.Held(until)));
    }

    private static String within(Revision revision) {
        return "within " + Durations.format(revision.permitTimeout());
    }
}
