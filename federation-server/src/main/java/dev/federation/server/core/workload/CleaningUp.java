package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Removes a finished run from its clusters, once its outcome and its logs are stored. Services are never cleaned up.
 */
final class CleaningUp {
    private CleaningUp() {}

    /** The attempts that are still there, if all their Pods and Jobs have finished and nothing else is to come. */
    static List<Attempt> finished(Workload workload) {
        boolean over = workload.outcome() != null
                && workload.present().filter(Attempt::stands).allMatch(CleaningUp::isOver);
        return over ? workload.present().filter(CleaningUp::isOver).toList() : List.of();
    }

    /** It is said only once, so it counts even while a later revision waits, which may yet come to nothing. */
    static Transition logsStored(Workload workload, int number) {
        return Transition.to(workload.withEach(
                attempt -> attempt.number() == number && isOver(attempt) ? attempt.withLogsStored() : attempt));
    }

    static Optional<Instant> dueAt(Workload workload) {
        return next(workload)
                .map(attempt -> requireNonNull(workload.outcome())
                        .at()
                        .plus(attempt.content().keptAfterFinish()));
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        return dueAt(workload)
                .filter(due -> !due.isAfter(now))
                .flatMap(due -> next(workload))
                .map(attempt -> Transition.to(workload.with(attempt.to(Order.Goal.REMOVE)))
                        .noting(
                                attempt,
                                now,
                                "CleaningUp",
                                "Its outcome and logs are stored, so its objects are removed"));
    }

    private static Optional<Attempt> next(Workload workload) {
        return finished(workload).stream().filter(Attempt::logsStored).findFirst();
    }

    private static boolean isOver(Attempt attempt) {
        return attempt.goal() == Order.Goal.RUN && attempt.isOver();
    }
}
