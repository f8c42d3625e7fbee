package dev.federation.server.lifecycle;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Optional;

/** Removes a finished run from its cluster, once its outcome and its logs are stored. Services are never cleaned up. */
final class CleaningUp {
    private CleaningUp() {}

    /** The attempt, if all its Pods and Jobs have finished, nothing else is to come of it, and it is still there. */
    static Optional<Attempt> finished(Workload workload) {
        return over(workload).filter(attempt -> workload.outcome() != null);
    }

    /** It is said only once, so it counts even while a later revision waits, which may yet come to nothing. */
    static Transition logsStored(Workload workload, int number) {
        return Transition.to(over(workload)
                .filter(attempt -> attempt.number() == number)
                .map(attempt -> workload.with(attempt.withLogsStored()))
                .orElse(workload));
    }

    static Optional<Instant> dueAt(Workload workload) {
        return finished(workload)
                .filter(Attempt::logsStored)
                .map(attempt -> requireNonNull(workload.outcome())
                        .at()
                        .plus(attempt.content().keptAfterFinish()));
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        return dueAt(workload)
                .filter(due -> !due.isAfter(now))
                .flatMap(due -> finished(workload))
                .map(attempt -> Transition.to(
                        workload.with(attempt.to(Order.Goal.REMOVE)),
                        now,
                        "CleaningUp",
                        "Its outcome and logs are stored, so its objects are removed"));
    }

    private static Optional<Attempt> over(Workload workload) {
        return workload.presence().filter(attempt -> attempt.goal() == Order.Goal.RUN && attempt.isOver());
    }
}
