package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import dev.federation.server.core.scheduling.RejectionSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Watches a revision become available in each cluster that gets it, and halts it at the first where it does not. */
final class RollingOut {
    static final String DEADLINE_EXCEEDED = "ProgressDeadlineExceeded";

    private RollingOut() {}

    /** The attempt has just been ordered something new. */
    static Attempt watched(Attempt attempt, Instant now) {
        WorkloadSpec content = attempt.content();
        Duration time = content.placement()
                .rollout()
                .progressDeadline()
                .plus(attempt.order().fitting().scaleUp());
        return attempt.dueBy(content.finishes() ? null : now.plus(time));
    }

    /** One that ceases to be available while others are still to be updated holds them up, and so is watched again. */
    static Attempt reported(Workload workload, Attempt attempt, Instant now) {
        if (attempt.isAvailable()) {
            return attempt.with(attempt.order().available()).dueBy(null);
        }
        boolean holdsUp = attempt.availableBy() == null
                && attempt.departure() == null
                && isWatched(workload, attempt)
                && workload.staying().stream().anyMatch(other -> !other.isAt(workload.revision()));
        return holdsUp ? watched(attempt, now) : attempt;
    }

    /** Empty while the cluster cannot be seen: its services may have become available. */
    static Optional<Instant> deadline(Workload workload, Attempt attempt) {
        return Optional.ofNullable(attempt.availableBy())
                .filter(unused -> isWatched(workload, attempt) && attempt.isSeen());
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        return workload.attempts().stream()
                .filter(attempt -> deadline(workload, attempt)
                        .filter(due -> !due.isAfter(now))
                        .isPresent())
                .findFirst()
                .map(attempt -> halt(
                        workload,
                        attempt,
                        DEADLINE_EXCEEDED,
                        "Not available within "
                                + Durations.format(
                                        workload.placement().rollout().progressDeadline())
                                + WorkloadStatus.lack(attempt)
                                        .map(lack -> ": " + lack)
                                        .orElse(""),
                        now));
    }

    /** The workload has the attempt's report in it already. A first placement is withdrawn rather than halted. */
    static Optional<Transition> onProgress(Workload workload, Attempt attempt, Instant now) {
        if (attempt.availableBy() == null || !isWatched(workload, attempt)) {
            return Optional.empty();
        }
        Report.Refusal refusal = attempt.sighting().refusal();
        if (refusal != null && attempt.probation() == null && isHopeless(refusal)) {
            return Optional.of(halt(workload, attempt, refusal.reason(), refusal.message(), now));
        }
        return WorkloadStatus.trouble(attempt)
                .filter(status -> DEADLINE_EXCEEDED.equals(status.reason()))
                .map(status -> halt(
                        workload,
                        attempt,
                        DEADLINE_EXCEEDED,
                        requireNonNullElse(status.message(), status.ref() + " makes no progress"),
                        now));
    }

    static boolean isHopeless(Report.Refusal refusal) {
        return refusal.everywhere() || refusal.reason().equals(Outcome.INVALID);
    }

    /** A halt is lifted only if no cluster is left to update, since whoever waited has been told that it failed. */
    static Workload concluded(Workload workload) {
        if (!workload.isLive() || workload.rollout().equals(Rollout.NONE) || ClusterPermits.keepHalted(workload)) {
            return workload;
        }
        if (workload.attempts().isEmpty()) {
            return workload.with(new Rollout(workload.rollout().previous(), null));
        }
        return Departing.isCovered(workload)
                        && workload.staying().stream()
                                .allMatch(attempt -> attempt.isAt(workload.revision()) && attempt.isAvailable())
                ? workload.with(Rollout.NONE)
                : workload;
    }

    private static boolean isWatched(Workload workload, Attempt attempt) {
        return workload.isLive()
                && workload.rollout().halt() == null
                && attempt.goal() == Order.Goal.RUN
                && attempt.isAt(workload.revision());
    }

    private static Transition halt(Workload workload, Attempt attempt, String reason, String why, Instant now) {
        List<String> rest = workload.staying().stream()
                .filter(other -> !other.isAt(workload.revision()))
                .map(Attempt::cluster)
                .toList();
        String message = WorkloadStatus.in(workload, attempt, why)
                + (rest.isEmpty() ? "" : ". The rollout has halted before " + RejectionSummary.some(rest));
        return Transition.to(
                        workload.with(new Rollout(workload.rollout().previous(), new PendingReason(reason, message))))
                .noting(attempt, now, "Halted", reason + ": " + message);
    }
}
