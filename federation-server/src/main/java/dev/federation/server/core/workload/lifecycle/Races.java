package dev.federation.server.core.workload.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Workload;

/** The race of candidates. The first to reserve its room runs, and the others are released in the same step. */
final class Races {
    private Races() {}

    /** Nothing of a candidate runs, so one whose cluster is unreachable simply loses. */
    static void decide(WorkloadUpdate update) {
        update.on(Event.Reported.class, Races::takeReservation);
        for (Attempt candidate : update.workload().candidates()) {
            if (!candidate.isSeen()) {
                lose(update, candidate, "The cluster cannot be seen");
            } else if (update.isDue(Deadlines.ofPhase(candidate))) {
                String lacking = candidate.observed().waitingFor();
                String late = "Not reserved within "
                        + Durations.format(candidate.order().startWithin());
                loseAndAvoid(update, candidate, lacking == null ? late : late + ": " + lacking);
            }
        }
    }

    static void exclude(WorkloadUpdate update, Event.ClusterExcluded excluded) {
        update.attemptIn(excluded.cluster(), Attempt::isCandidate)
                .ifPresent(candidate -> lose(update, candidate, "Its namespace may no longer use the cluster"));
    }

    private static void takeReservation(WorkloadUpdate update, Event.Reported reported) {
        Workload workload = update.workload();
        Attempt candidate =
                reported.subjectIn(workload).filter(Attempt::isCandidate).orElse(null);
        if (candidate == null || !(reported.report() instanceof Report.Reservation report)) {
            return;
        }
        String why = requireNonNullElse(report.message(), "The cluster gave no reason");
        if (report.room() == Report.Room.RESERVED) {
            Attempt winner = StartTimeout.restart(update, Rollouts.withDeadline(candidate, update.now));
            update.releaseRoom();
            update.note(winner, "Allowed", "Attempt " + winner.number() + " was the first to be reserved");
        } else if (report.room() == Report.Room.LAPSED) {
            lose(update, candidate, why);
        } else if (report.room() == Report.Room.INVALID && workload.placed().isEmpty() && workload.isLive()) {
            update.fail(Outcome.INVALID, why);
        } else if (report.room() != Report.Room.SOUGHT) {
            loseAndAvoid(update, candidate, why);
        }
    }

    private static void loseAndAvoid(WorkloadUpdate update, Attempt candidate, String why) {
        Queueing.avoid(update, candidate, why);
        lose(update, candidate, why);
    }

    /** When the last candidate has lost, the workload is back in the queue. */
    private static void lose(WorkloadUpdate update, Attempt candidate, String why) {
        update.move(candidate, new AttemptPhase.Releasing());
        update.note(candidate, "NotReserved", why);
        if (!update.workload().hasAttempt(Attempt::isTentative)) {
            Queueing.giveUpIfLate(update, candidate, why);
        }
    }
}
