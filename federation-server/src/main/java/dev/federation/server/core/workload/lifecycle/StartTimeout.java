package dev.federation.server.core.workload.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Workload;
import java.time.Instant;
import java.util.List;

/** Withdraws a new attempt that is refused, or does not start in time. The workload then tries another cluster. */
final class StartTimeout {
    private StartTimeout() {}

    static void confirmOrWithdraw(WorkloadUpdate update) {
        boolean live = update.workload().isLive();
        for (Attempt attempt : update.workload().attempts()) {
            // A refusal that ends the revision also removes its attempts in the other clusters.
            if (attempt.phase() instanceof AttemptPhase.Starting starting
                    && (update.workload().isLive() == live
                            || update.workload().attempts().contains(attempt))) {
                follow(update, attempt, starting);
            }
        }
    }

    /** Gives the attempt its full time to start, from now. */
    static Attempt restart(WorkloadUpdate update, Attempt attempt) {
        Instant startBy = update.now.plus(attempt.order().startWithin());
        return update.move(
                attempt, new AttemptPhase.Starting(startBy, attempt.observed().applied()));
    }

    /** The agent has answered the order to withdraw. */
    static void answered(WorkloadUpdate update, Attempt attempt, Report.Ending ending) {
        Workload workload = update.workload();
        if (ending == Report.Ending.KEPT) {
            update.move(attempt, new AttemptPhase.Running());
            update.note(attempt, "Kept", "It has started, or is suspended or gated, so it stays");
        } else if (ending != Report.Ending.WITHDRAWN || workload.isOver()) {
            update.forgetPrevious();
            String bound = "A pod may have been bound in " + attempt.cluster();
            update.fail(Outcome.INTERRUPTED, bound + " while it was withdrawn, so it is not run again");
            Removals.left(update, attempt);
        } else {
            update.drop(attempt);
            if (workload.outcome() == null
                    && Queueing.giveUpIfLate(update, attempt, requireNonNull(attempt.withdrawnBecause()))) {
                Removals.left(update, attempt);
            } else {
                requeue(update, attempt);
            }
        }
    }

    /** Nothing of the attempt is left. The workload goes back to the queue, and avoids that cluster for a while. */
    static void requeue(WorkloadUpdate update, Attempt attempt) {
        update.drop(attempt);
        update.set(update.runs().without(attempt));
        Queueing.avoid(update, attempt, requireNonNull(attempt.withdrawnBecause()));
        update.note(attempt, "Withdrawn", "Nothing of attempt " + attempt.number() + " is left");
    }

    private static void follow(WorkloadUpdate update, Attempt attempt, AttemptPhase.Starting starting) {
        ObservedStatus observed = attempt.observed();
        Report.Start start = attempt.reported() ? observed.start() : null;
        if (start != null && observed.refusal() != null) {
            refused(update, attempt, observed.refusal());
        } else if (start == Report.Start.BOUND && observed.applied()) {
            update.move(attempt, new AttemptPhase.Running());
        } else if (start == Report.Start.WAITING
                && (starting.startBy() == null || (observed.applied() && !starting.applied()))) {
            // The member's scheduler gets its full time, however long the order took to get there.
            restart(update, attempt);
        } else if (update.isDue(Deadlines.ofPhase(attempt))) {
            String within = Durations.format(attempt.order().startWithin());
            withdraw(update, attempt, "Not started within " + within + attempt.problem(": "));
        } else if (start != null) {
            Instant startBy = start == Report.Start.HELD ? null : starting.startBy();
            update.move(attempt, new AttemptPhase.Starting(startBy, observed.applied()));
        }
    }

    /** A revision that every cluster would refuse fails. If it runs elsewhere, the fault must be in this copy. */
    private static void refused(WorkloadUpdate update, Attempt attempt, Report.Refusal refusal) {
        Workload workload = update.workload();
        List<Attempt> current = workload.attempts(other -> other.isPresent() && other.isAt(workload.revision()));
        boolean runsNowhere = current.contains(attempt) && current.stream().allMatch(Attempt::isProvisional);
        if (refusal.everywhere() && workload.isLive() && runsNowhere) {
            current.forEach(update::remove);
            update.fail(refusal.reason(), refusal.message());
        } else {
            withdraw(update, attempt, refusal.message());
        }
    }

    private static void withdraw(WorkloadUpdate update, Attempt attempt, String why) {
        update.move(attempt, new AttemptPhase.Withdrawing(why, null));
        update.note(attempt, "Withdrawing", why);
    }
}
