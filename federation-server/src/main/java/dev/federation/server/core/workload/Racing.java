package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The race of candidates. The first to be reserved becomes the attempt in the same step that releases the rest. */
final class Racing {
    private Racing() {}

    static Transition enter(Workload workload, Event.Placed placed, Instant now) {
        Attempt candidate = Attempt.next(workload, placed, Order.Goal.RESERVE);
        return Transition.to(workload.with(
                        new Prospect(candidate, now.plus(candidate.order().startWithin()), null)))
                .noting(candidate, now, "Reserving", "Attempt " + candidate.number() + " asks for a reservation");
    }

    /** Nothing of a candidate runs, so one that cannot be seen simply loses. */
    static Transition inCluster(Workload workload, Prospect candidate, Event.InCluster event, Instant now) {
        Attempt attempt = candidate.attempt();
        if (event instanceof Event.Steered steered) {
            Attempt next = attempt.with(attempt.order().steered(steered.preferredNodes()));
            return Transition.to(workload.with(new Prospect(next, candidate.until(), candidate.lacking())));
        }
        if (event instanceof Event.Reported reported) {
            return reported.report() instanceof Report.Reservation reservation
                            && reservation.attempt().number() == attempt.number()
                    ? onReport(workload, candidate, reservation, now)
                    : Transition.to(workload);
        }
        if (event instanceof Event.ClusterExcluded) {
            return lose(workload, candidate, "Its namespace may no longer use the cluster", now);
        }
        if (!(event instanceof Event.ClusterUnseen)) {
            return Transition.to(workload);
        }
        Attempt unseen = attempt.with(attempt.sighting().unseenSince(now));
        return lose(workload, new Prospect(unseen, candidate.until(), null), "The cluster cannot be seen", now);
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        return workload.candidates().stream()
                .filter(candidate -> !candidate.until().isAfter(now))
                .findFirst()
                .map(candidate -> loseAndAvoid(
                        workload,
                        candidate,
                        "Not reserved within "
                                + Durations.format(candidate.attempt().order().startWithin())
                                + (candidate.lacking() == null ? "" : ": " + candidate.lacking()),
                        now));
    }

    /** A loser whose cluster went silent need not be waited for: its agent removes the stand-ins unasked. */
    static boolean releasesItself(Attempt attempt) {
        return attempt.goal() == Order.Goal.RELEASE && attempt.sighting().lastSeen() != null;
    }

    static String describe(List<Prospect> candidates) {
        return "Waiting for a reservation in "
                + candidates.stream()
                        .map(candidate -> candidate.cluster()
                                + (candidate.lacking() == null ? "" : " (" + candidate.lacking() + ")"))
                        .collect(Collectors.joining(" or "));
    }

    private static Transition onReport(Workload workload, Prospect candidate, Report.Reservation report, Instant now) {
        String why = requireNonNullElse(report.message(), "The cluster gave no reason");
        return switch (report.room()) {
            case SOUGHT ->
                Transition.to(workload.with(new Prospect(candidate.attempt(), candidate.until(), report.message())));
            case RESERVED -> win(workload, candidate, now);
            case REFUSED -> loseAndAvoid(workload, candidate, why, now);
            case LAPSED -> lose(workload, candidate, why, now);
            case INVALID ->
                workload.attempts().isEmpty()
                        ? Transition.to(workload.with(Outcome.failure(Outcome.INVALID, why, now)))
                        : loseAndAvoid(workload, candidate, why, now);
        };
    }

    private static Transition win(Workload workload, Prospect candidate, Instant now) {
        Attempt winner = RollingOut.watched(
                candidate.attempt().to(Order.Goal.RUN).on(StartDeadline.of(candidate.attempt(), now)), now);
        return Transition.to(workload.without(candidate).releasingAll().with(winner))
                .noting(winner, now, "Allowed", "Attempt " + winner.number() + " was the first to be reserved");
    }

    private static Transition loseAndAvoid(Workload workload, Prospect candidate, String why, Instant now) {
        return lose(StartTimeout.avoiding(workload, candidate.attempt(), why, now), candidate, why, now);
    }

    /** With the last candidate gone, the workload is back in the queue. */
    private static Transition lose(Workload workload, Prospect candidate, String why, Instant now) {
        Workload rest = workload.releasing(candidate);
        boolean givesUp = rest.prospects().isEmpty() && Queueing.isOutOfPatience(rest, now);
        return Transition.to(
                        givesUp
                                ? Queueing.givenUp(
                                        rest, PendingReason.unschedulable(candidate.cluster() + ": " + why), now)
                                : rest)
                .noting(candidate.attempt(), now, "NotReserved", why);
    }
}
