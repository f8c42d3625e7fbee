package dev.federation.server.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** What the member's reports do to a workload. */
final class Following {
    private Following() {}

    static Transition report(Workload workload, Attempt attempt, Report report, Instant now) {
        if (report.attempt().number() != attempt.number()) {
            return Transition.to(workload);
        }
        if (report instanceof Report.Observed event) {
            return Transition.to(workload)
                    .noting(new Note(
                            event.at(),
                            event.reason(),
                            event.object() + ": " + event.message(),
                            attempt.cluster(),
                            event.uid()));
        }
        if (report instanceof Report.Progress progress
                && attempt.stands()
                && progress.revision() == attempt.order().revision().number()) {
            return progress(workload, attempt, progress, now);
        }
        if (report instanceof Report.Ended ended && attempt.goal() == Order.Goal.WITHDRAW) {
            return SecondThoughts.answered(workload, attempt, ended.ending(), now);
        }
        // An answer to an earlier Withdraw does not answer Remove.
        if (report instanceof Report.Ended ended
                && attempt.goal() == Order.Goal.REMOVE
                && ended.ending() == Report.Ending.REMOVED) {
            boolean moving =
                    attempt.probation() != null && attempt.probation().failure() != null && workload.outcome() == null;
            return moving ? SecondThoughts.requeue(workload, attempt, now) : left(workload, attempt);
        }
        return Transition.to(workload);
    }

    /** The attempt has left its cluster. */
    static Transition left(Workload workload, Attempt attempt) {

        return Transition.to(
                workload.outcome() == null ? workload.withoutAttempt() : workload.with(attempt.to(Order.Goal.NONE)));
    }

    private static Transition progress(Workload workload, Attempt before, Report.Progress report, Instant now) {
        Attempt attempt = before.with(before.sighting().updatedBy(report, before.content()));
        if (report.applied()) {
            attempt = attempt.with(attempt.order().applied());
        }
        if (workload.outcome() == null
                && attempt.order().revision().number() == workload.revision().number()) {
            Optional<Outcome> outcome = outcome(attempt, now);
            if (outcome.isPresent()) {
                return Transition.to(workload.with(attempt.goal() == Order.Goal.RUN ? attempt.on(null) : attempt)
                        .with(outcome.get()));
            }
        }
        Transition transition = SecondThoughts.onProgress(
                workload, attempt, report, before.sighting().applied(), now);
        Report.Refusal refusal = report.refusal();
        return refusal == null || refusal.equals(before.sighting().refusal())
                ? transition
                : new Transition(
                        transition.next(),
                        Stream.concat(
                                        Stream.of(new Note(now, "Refused", refusal.message(), attempt.cluster(), null)),
                                        transition.notes().stream())
                                .toList());
    }

    static Optional<Outcome> outcome(Attempt attempt, Instant now) {
        Sighting sighting = attempt.sighting();
        for (RunnableStatus status : sighting.runnables()) {
            if (Sighting.isFinal(status) && status.state() == RunnableStatus.State.FAILED) {
                return Optional.of(new Outcome(
                        false,
                        status.exitCode(),
                        requireNonNullElse(status.reason(), "Failed"),
                        requireNonNullElse(status.message(), status.ref() + " failed"),
                        now));
            }
        }
        boolean succeeded = sighting.applied()
                && attempt.content().finishes()
                && attempt.content().runOnce().stream().allMatch(sighting::hasFinished);
        return succeeded ? Optional.of(new Outcome(true, 0, null, null, now)) : Optional.empty();
    }
}
