package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Takes back a first placement that does not start. Another cluster is tried only once the first has confirmed. */
final class StartTimeout {
    private static final Duration FIRST_AVOIDANCE = Duration.ofSeconds(30);
    /** The avoidance doubles with each attempt, this many times. */
    private static final int MAX_DOUBLINGS = 4;

    private StartTimeout() {}

    /** The attempt has the report in its sighting already. */
    static Transition onProgress(
            Workload workload, Attempt attempt, Report.Progress report, boolean wasApplied, Instant now) {
        StartDeadline probation = attempt.probation();
        if (probation == null || attempt.goal() != Order.Goal.RUN) {
            return Transition.to(workload.with(attempt));
        }
        Report.Refusal refusal = report.refusal();
        if (refusal != null) {
            // Where it runs elsewhere, the fault must be in what this cluster was sent.
            boolean hopeless = refusal.everywhere()
                    && workload.isLive()
                    && attempt.isAt(workload.revision())
                    && workload.attempts().stream()
                            .noneMatch(other -> other.probation() == null && other.isAt(workload.revision()));
            return hopeless
                    ? Transition.to(
                            workload.withEach(any -> any.isAt(workload.revision()) ? any.to(Order.Goal.REMOVE) : any)
                                    .with(Outcome.failure(refusal.reason(), refusal.message(), now)))
                    : withdraw(workload, attempt, refusal.message(), now);
        }
        // The member's scheduler has its full time, however long the order took to get there.
        boolean restart = probation.startBy() == null || (report.applied() && !wasApplied);
        StartDeadline next = switch (report.start()) {
            case BOUND -> report.applied() ? null : probation;
            case HELD -> new StartDeadline(null, null);
            case WAITING -> restart ? StartDeadline.of(attempt, now) : probation;
        };
        return Transition.to(workload.with(attempt.on(next)));
    }

    /** Empty while the cluster cannot be seen: its pods may have started. */
    static Optional<Instant> startBy(Attempt attempt) {
        return Optional.ofNullable(attempt.probation())
                .filter(unused -> attempt.goal() == Order.Goal.RUN && attempt.isSeen() && attempt.departure() == null)
                .map(StartDeadline::startBy);
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        return workload.attempts().stream()
                .filter(attempt -> startBy(attempt)
                        .filter(deadline -> !deadline.isAfter(now))
                        .isPresent())
                .findFirst()
                .map(attempt -> withdraw(
                        workload,
                        attempt,
                        "Not started within " + Durations.format(attempt.order().startWithin())
                                + WorkloadStatus.lack(attempt)
                                        .map(lack -> ": " + lack)
                                        .orElse(""),
                        now));
    }

    static Transition answered(Workload workload, Attempt attempt, Report.Ending ending, Instant now) {
        if (ending == Report.Ending.KEPT) {
            return Transition.to(workload.with(attempt.to(Order.Goal.RUN).on(null)))
                    .noting(attempt, now, "Kept", "It has started, or is suspended or gated, so it stays");
        }
        if (workload.outcome() != null) {
            return workload.kept().isPresent() && ending == Report.Ending.WITHDRAWN
                    ? requeue(workload, attempt, now)
                    : Following.left(workload.with(Rollout.NONE), attempt);
        }
        if (ending != Report.Ending.WITHDRAWN) {
            String message = "A pod may have been bound in " + attempt.cluster()
                    + " while it was withdrawn, so it is not run again";
            return Following.left(
                    workload.with(Rollout.NONE).with(Outcome.failure(Outcome.INTERRUPTED, message, now)), attempt);
        }
        Workload rest = workload.without(attempt);
        if (Queueing.isOutOfPatience(rest, now)) {
            return Following.left(
                    Queueing.givenUp(
                            rest, PendingReason.unschedulable(attempt.cluster() + ": " + failure(attempt)), now),
                    attempt);
        }
        return requeue(workload, attempt, now);
    }

    /** The attempt is gone. The workload goes back to the queue, and avoids that cluster for a while. */
    static Transition requeue(Workload workload, Attempt attempt, Instant now) {
        return Transition.to(avoiding(workload.without(attempt), attempt, failure(attempt), now))
                .noting(attempt, now, "Withdrawn", "Nothing of attempt " + attempt.number() + " is left");
    }

    static Workload avoiding(Workload workload, Attempt failed, String failure, Instant now) {
        Instant until = now.plus(FIRST_AVOIDANCE.multipliedBy(1L << Math.min(failed.number() - 1, MAX_DOUBLINGS)));
        String why = failure + " (avoided until " + until.truncatedTo(ChronoUnit.SECONDS) + ")";
        return workload.with(workload.waiting().avoiding(new QueueState.Avoided(failed.cluster(), why, until)));
    }

    /** Why the attempt is being withdrawn. */
    static String failure(Attempt attempt) {
        return requireNonNull(requireNonNull(attempt.probation()).failure());
    }

    private static Transition withdraw(Workload workload, Attempt attempt, String why, Instant now) {
        return Transition.to(workload.with(attempt.to(Order.Goal.WITHDRAW).on(new StartDeadline(null, why))))
                .noting(attempt, now, "Withdrawing", why);
    }
}
