package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the members' reports do to a workload. */
final class Following {
    private Following() {}

    static Transition report(Workload workload, Attempt attempt, Report report, Instant now) {
        if (report.attempt().number() != attempt.number()) {
            return Transition.to(workload);
        }
        if (report instanceof Report.Observed event) {
            return Transition.to(workload)
                    .noting(new HistoryEntry(
                            event.at(),
                            event.reason(),
                            event.object() + ": " + event.message(),
                            attempt.cluster(),
                            event.uid()));
        }
        if (report instanceof Report.Progress progress && attempt.stands() && answers(progress, attempt.order())) {
            return progress(workload, attempt, progress, now);
        }
        if (report instanceof Report.Removing removing && attempt.goal() != Order.Goal.RUN) {
            return Transition.to(workload.with(attempt.removing(removing.waitingFor())));
        }
        if (report instanceof Report.Ended ended && attempt.goal() == Order.Goal.WITHDRAW) {
            return StartTimeout.answered(workload, attempt, ended.ending(), now);
        }
        // An answer to an earlier Withdraw does not answer Remove.
        if (report instanceof Report.Ended ended
                && attempt.goal() == Order.Goal.REMOVE
                && ended.ending() == Report.Ending.REMOVED) {
            boolean moving =
                    attempt.probation() != null && attempt.probation().failure() != null && workload.outcome() == null;
            return moving ? StartTimeout.requeue(workload, attempt, now) : left(workload, attempt);
        }
        return Transition.to(workload);
    }

    /** The attempt has left its cluster. A workload that is over remembers where it last was. */
    static Transition left(Workload workload, Attempt attempt) {
        boolean over = workload.outcome() != null && workload.kept().isEmpty() && attempt.departure() == null;
        return Transition.to(over ? workload.with(attempt.to(Order.Goal.NONE)) : workload.without(attempt));
    }

    /** What these attempts come to: a failure with the first Pod or Job that fails, a success with the last. */
    static Optional<Outcome> outcome(Workload workload, List<Attempt> attempts, Instant now) {
        for (Attempt attempt : attempts) {
            for (RunnableStatus status : attempt.sighting().runnables()) {
                if (ObservedStatus.isFinal(status) && status.state() == RunnableStatus.State.FAILED) {
                    String message = requireNonNullElse(status.message(), status.ref() + " failed");
                    return Optional.of(new Outcome(
                            false,
                            status.exitCode(),
                            requireNonNullElse(status.reason(), "Failed"),
                            WorkloadStatus.in(workload, attempt, message),
                            now));
                }
            }
        }
        boolean succeeded = !attempts.isEmpty()
                && attempts.stream().allMatch(attempt -> attempt.sighting().applied() && attempt.isOver());
        return succeeded ? Optional.of(new Outcome(true, 0, null, null, now)) : Optional.empty();
    }

    /** Gives the latest revision its outcome, if its attempts have reported one and no cluster is still to run it. */
    static Workload concluded(Workload workload, Instant now) {
        if (!workload.isLive() || workload.doubt() != null) {
            return workload;
        }
        List<Attempt> staying = workload.staying();
        List<Attempt> heard = staying.stream()
                .filter(attempt -> attempt.stands() && attempt.isAt(workload.revision()) && attempt.reported())
                .toList();
        QueueState waiting = workload.waiting();
        boolean all = heard.size() == staying.size()
                && (workload.placement().replicas() == Spread.TOGETHER
                        || (waiting.why() == null && waiting.avoided().isEmpty()));
        return outcome(workload, heard, now)
                .filter(outcome -> all || !outcome.succeeded())
                .map(outcome -> workload.withEach(attempt -> isThereToStay(attempt) ? attempt.on(null) : attempt)
                        .with(outcome))
                .orElse(workload);
    }

    /** The outcome may be inherited, or another cluster's. What has not got in here can still be taken back. */
    private static boolean isThereToStay(Attempt attempt) {
        return attempt.goal() == Order.Goal.RUN && (attempt.sighting().applied() || attempt.hasStarted());
    }

    /** A report may still be on its way from before the cluster's share was changed. */
    private static boolean answers(Report.Progress report, Order order) {
        return report.revision() == order.revision().number()
                && (!order.resized()
                        || report.runnables().stream()
                                .allMatch(status -> order.revision()
                                        .content()
                                        .objects()
                                        .contains(new NamedObject(status.ref(), status.digest()))));
    }

    private static Transition progress(Workload before, Attempt was, Report.Progress report, Instant now) {
        Attempt reported = was.with(was.sighting().updatedBy(report, was.content()));
        Attempt applied = report.applied() ? reported.with(reported.order().applied(report.droppedRemain())) : reported;
        Attempt attempt = RollingOut.reported(before, applied, now);
        Workload workload = before.with(attempt);
        Workload concluded = concluded(workload, now);
        if (attempt.departure() != null || (before.outcome() == null && concluded.outcome() != null)) {
            return Transition.to(concluded);
        }
        Transition transition = RollingOut.onProgress(workload, attempt, now)
                .orElseGet(() -> StartTimeout.onProgress(
                        workload, attempt, report, was.sighting().applied(), now));
        Report.Refusal refusal = report.refusal();
        return refusal == null || refusal.equals(was.sighting().refusal())
                ? transition
                : new Transition(
                        transition.next(),
                        Stream.concat(
                                        Stream.of(new HistoryEntry(
                                                now, "Refused", refusal.message(), attempt.cluster(), null)),
                                        transition.notes().stream())
                                .toList());
    }
}
