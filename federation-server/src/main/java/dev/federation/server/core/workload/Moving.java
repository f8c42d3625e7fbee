package dev.federation.server.core.workload;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.Report;
import dev.federation.server.core.scheduling.RejectionSummary;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Moves a workload on request. The old copy goes first, unless it cannot be reached and the user insists. */
final class Moving {
    private static final String REASON = "Rescheduled";
    private static final String WHY = "It was moved from there on request";

    private Moving() {}

    static Transition reschedule(Workload workload, boolean force, Instant now) {
        CheckJobs.requireNone(workload);
        if (!workload.isLive()) {
            throw declined(
                    workload,
                    workload.deleting()
                            ? "it is being deleted"
                            : "it has finished; send it with rerun=true to run it again");
        }
        if (workload.doubt() != null) {
            throw declined(workload, "it came out of a backup, and may be anywhere; resume it first");
        }
        if (isSpread(workload) && !workload.staying().isEmpty()) {
            return abandonUnseen(workload, force, now);
        }
        Attempt attempt = workload.attempt();
        if (attempt == null) {
            return Transition.to(
                    workload.with(workload.waiting().forgiving(Instant.MAX)),
                    now,
                    REASON,
                    "No cluster is avoided any more");
        }
        if (!workload.permit().isCertain()) {
            throw declined(
                    workload,
                    "revision " + workload.revision().number()
                            + " has no permit yet, so nothing would run in its place");
        }
        QueueState.Move move = new QueueState.Move(
                force, attempt.autoscaled(workload.revision().content()));
        Workload requeued = workload.with(QueueState.moving(now, move))
                .with(new Rollout(workload.rollout().previous(), null));
        if (attempt.sighting().lastSeen() != null) {
            if (!force) {
                throw declined(
                        workload,
                        "cluster " + attempt.cluster()
                                + " cannot be seen, so it may still run there; pass force=true to start another copy");
            }
            return Transition.to(
                    requeued.abandoning(attempt),
                    now,
                    REASON,
                    "Attempt " + attempt.number() + " is left in " + attempt.cluster()
                            + ", to be removed when that is back");
        }
        if (!attempt.stands() || (attempt.goal() == Order.Goal.WITHDRAW && !force)) {
            return Transition.to(workload);
        }
        if (!force && hasStarted(attempt)) {
            throw declined(
                    workload,
                    "a Pod or Job of it has started; pass force=true to stop that and run it again elsewhere");
        }
        if (!force
                && attempt.content().podSets().stream()
                        .anyMatch(pods -> !pods.template().claims().isEmpty())) {
            throw declined(workload, "the data in its claims would stay behind; pass force=true to move it without");
        }
        // Only a withdrawal shows that no Pod or Job has run.
        Order.Goal goal = force || attempt.content().runOnce().isEmpty() ? Order.Goal.REMOVE : Order.Goal.WITHDRAW;
        return Transition.to(
                requeued.with(attempt.to(goal).on(new StartDeadline(null, WHY))),
                now,
                REASON,
                "It leaves " + attempt.cluster());
    }

    private static boolean isSpread(Workload workload) {
        return workload.placement().replicas() != Spread.TOGETHER
                || workload.staying().size() > 1;
    }

    /** A bundle that is spread has no one cluster to leave, but may be made to give up on those that are away. */
    private static Transition abandonUnseen(Workload workload, boolean force, Instant now) {
        List<Attempt> unseen =
                workload.present().filter(attempt -> !attempt.isSeen()).toList();
        if (!force || unseen.isEmpty()) {
            throw declined(
                    workload,
                    "it is spread over clusters; drain one, send another clusterSelector, "
                            + "or pass force=true to give up its copies in those that cannot be seen");
        }
        Workload rest = workload.with(QueueState.moving(now, new QueueState.Move(true, Map.of())));
        for (Attempt attempt : unseen) {
            rest = rest.abandoning(attempt);
        }
        String clusters =
                RejectionSummary.some(unseen.stream().map(Attempt::cluster).toList());
        return Transition.to(
                rest, now, REASON, "Its copies in " + clusters + " are given up, to be removed when they are back");
    }

    /** All that can happen to an abandoned attempt is that it goes, or goes out of sight. */
    static Transition toAbandoned(Workload workload, Attempt attempt, Event.InCluster event, Instant now) {
        boolean removed = event instanceof Event.Reported reported
                && reported.report()
                        .equals(new Report.Ended(
                                new AttemptId(workload.id(), attempt.number()), Report.Ending.REMOVED));
        if (removed) {
            return Transition.to(workload.ridOf(attempt))
                    .noting(new HistoryEntry(
                            now,
                            "Removed",
                            "Nothing of attempt " + attempt.number() + " is left",
                            attempt.cluster(),
                            null));
        }
        if (event instanceof Event.Reported reported
                && reported.report() instanceof Report.Removing removing
                && removing.attempt().number() == attempt.number()) {
            return Transition.to(workload.withAbandoned(attempt.removing(removing.waitingFor())));
        }
        if (event instanceof Event.ClusterUnseen unseen && attempt.sighting().lastSeen() == null) {
            return Transition.to(
                    workload.withAbandoned(attempt.with(attempt.sighting().unseenSince(unseen.lastSeen()))));
        }
        return Transition.to(event instanceof Event.ClusterRemoved ? workload.ridOf(attempt) : workload);
    }

    private static boolean hasStarted(Attempt attempt) {
        return attempt.content().runOnce().stream()
                .flatMap(runnable -> attempt.sighting().of(runnable).stream())
                .anyMatch(status ->
                        status.state().started() || status.pods().stream().anyMatch(pod -> pod.node() != null));
    }

    private static DeclinedException declined(Workload workload, String why) {
        return new DeclinedException(
                DeclinedException.Why.CONFLICT, "Workload " + workload.key() + " cannot be moved: " + why);
    }
}
