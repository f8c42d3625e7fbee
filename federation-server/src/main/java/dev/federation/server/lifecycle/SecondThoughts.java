package dev.federation.server.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Takes back a first placement that does not start. Another cluster is tried only once the first has confirmed. */
final class SecondThoughts {
    private static final Duration FIRST_AVOIDANCE = Duration.ofSeconds(30);
    /** The avoidance doubles with each attempt, this many times. */
    private static final int MAX_DOUBLINGS = 4;

    private SecondThoughts() {}

    /** The attempt has the report in its sighting already. */
    static Transition onProgress(
            Workload workload, Attempt attempt, Report.Progress report, boolean wasApplied, Instant now) {
        Probation probation = attempt.probation();
        if (probation == null || attempt.goal() != Order.Goal.RUN) {
            return Transition.to(workload.with(attempt));
        }
        Report.Refusal refusal = report.refusal();
        if (refusal != null) {
            boolean hopeless = refusal.everywhere()
                    && attempt.order().revision().number()
                            == workload.revision().number();
            return hopeless
                    ? Transition.to(workload.with(attempt.to(Order.Goal.REMOVE))
                            .with(Outcome.failure(refusal.reason(), refusal.message(), now)))
                    : withdraw(workload, attempt, refusal.message(), now);
        }
        // The member's scheduler has its full time, however long the order took to get there.
        boolean restart = probation.startBy() == null || (report.applied() && !wasApplied);
        Probation next = switch (report.start()) {
            case BOUND -> report.applied() ? null : probation;
            case HELD -> new Probation(null, null);
            case WAITING ->
                restart ? new Probation(now.plus(attempt.content().placement().startWithin()), null) : probation;
        };
        return Transition.to(workload.with(attempt.on(next)));
    }

    /** Empty while the cluster cannot be seen: its pods may have started. */
    static Optional<Instant> startBy(Attempt attempt) {
        return Optional.ofNullable(attempt.probation())
                .filter(unused ->
                        attempt.goal() == Order.Goal.RUN && attempt.sighting().lastSeen() == null)
                .map(Probation::startBy);
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        Attempt attempt = workload.attempt();
        if (attempt == null
                || startBy(attempt).filter(deadline -> !deadline.isAfter(now)).isEmpty()) {
            return Optional.empty();
        }
        String detail = Status.trouble(attempt)
                .map(RunnableStatus::message)
                .map(message -> ": " + message)
                .orElse("");
        return Optional.of(withdraw(
                workload,
                attempt,
                "Not started within "
                        + Durations.format(attempt.content().placement().startWithin()) + detail,
                now));
    }

    static Transition answered(Workload workload, Attempt attempt, Report.Ending ending, Instant now) {
        if (ending == Report.Ending.KEPT) {
            return Transition.to(
                    workload.with(attempt.to(Order.Goal.RUN).on(null)),
                    now,
                    "Kept",
                    "It has started, or is suspended or gated, so it stays");
        }
        if (workload.outcome() != null) {
            return Following.left(workload, attempt);
        }
        if (ending != Report.Ending.WITHDRAWN) {
            String message = "A pod may have been bound in " + attempt.cluster()
                    + " while it was withdrawn, so it is not run again";
            return Following.left(workload.with(Outcome.failure(Outcome.INTERRUPTED, message, now)), attempt);
        }
        if (Queueing.isOutOfPatience(workload, now)) {
            return Following.left(
                    Queueing.givenUp(workload.withoutAttempt(), attempt.cluster() + ": " + failure(attempt), now),
                    attempt);
        }
        return requeue(workload, attempt, now);
    }

    /** The attempt is gone. The workload goes back to the queue, and avoids that cluster for a while. */
    static Transition requeue(Workload workload, Attempt attempt, Instant now) {
        return Transition.to(avoiding(workload.withoutAttempt(), attempt, failure(attempt), now))
                .noting(new Note(
                        now,
                        "Withdrawn",
                        "Nothing of attempt " + attempt.number() + " is left",
                        attempt.cluster(),
                        null));
    }

    static Workload avoiding(Workload workload, Attempt failed, String failure, Instant now) {
        Instant until = now.plus(FIRST_AVOIDANCE.multipliedBy(1L << Math.min(failed.number() - 1, MAX_DOUBLINGS)));
        String why = failure + " (avoided until " + until.truncatedTo(ChronoUnit.SECONDS) + ")";
        return workload.with(workload.waiting().avoiding(new Waiting.Avoided(failed.cluster(), why, until)));
    }

    /** Why the attempt is being withdrawn. */
    static String failure(Attempt attempt) {
        return requireNonNull(requireNonNull(attempt.probation()).failure());
    }

    private static Transition withdraw(Workload workload, Attempt attempt, String why, Instant now) {
        return Transition.to(
                workload.with(attempt.to(Order.Goal.WITHDRAW).on(new Probation(null, why))), now, "Withdrawing", why);
    }
}
