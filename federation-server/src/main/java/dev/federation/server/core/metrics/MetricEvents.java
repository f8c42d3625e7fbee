package dev.federation.server.core.metrics;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.ClusterPermit;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Derives metric events by comparing a workload before and after one step. */
public final class MetricEvents {
    private MetricEvents() {}

    public static List<MetricEvent> between(@Nullable Workload before, @Nullable Workload after, Instant now) {
        List<MetricEvent> found = new ArrayList<>();
        boolean revised = after != null
                && (before == null
                        || before.revision().number() != after.revision().number());
        if (revised) {
            found.add(new MetricEvent.Submitted());
        }
        if (before != null) {
            Workload continued = revised || (after != null && after.deleting()) ? null : after;
            permit(before, continued, now).ifPresent(found::add);
            race(before, continued).ifPresent(found::add);
            if (continued != null) {
                for (Attempt is : continued.placed()) {
                    Attempt was = before.placed().stream()
                            .filter(earlier -> earlier.number() == is.number())
                            .findFirst()
                            .orElse(null);
                    attempt(before, continued, was, is, now).ifPresent(found::add);
                    scalingUp(was, is).ifPresent(found::add);
                }
                if (before.halt() == null && continued.halt() != null) {
                    found.add(new MetricEvent.Halted());
                }
                if (before.outcome() == null && continued.outcome() != null) {
                    found.add(new MetricEvent.Finished(continued.outcome().succeeded()));
                }
            }
        }
        return found;
    }

    private static Optional<MetricEvent> permit(Workload before, @Nullable Workload continued, Instant now) {
        return Permits.asked(before)
                .filter(unused -> continued == null || (Permits.asked(continued).isEmpty() && !jobsAreNext(continued)))
                .map(asking -> new MetricEvent.PermitEnded(
                        continued == null ? MetricEvent.PermitEnd.ABANDONED : permitEnd(continued.outcome()),
                        Duration.between(asking.since(), now)));
    }

    private static MetricEvent.PermitEnd permitEnd(@Nullable Outcome outcome) {
        if (outcome == null) {
            return MetricEvent.PermitEnd.PASSED;
        }
        return switch (String.valueOf(outcome.reason())) {
            case Outcome.CHECK_FAILED -> MetricEvent.PermitEnd.FAILED;
            case Outcome.PERMIT_TIMEOUT -> MetricEvent.PermitEnd.TIMED_OUT;
            default -> MetricEvent.PermitEnd.ABANDONED;
        };
    }

    private static Optional<MetricEvent> race(Workload before, @Nullable Workload continued) {
        if (before.candidates().isEmpty()
                || (continued != null && !continued.candidates().isEmpty())) {
            return Optional.empty();
        }
        if (continued == null
                || (continued.outcome() != null && continued.outcome().isCancellation())) {
            return Optional.of(new MetricEvent.RaceEnded(MetricEvent.RaceEnd.ABANDONED));
        }
        return Optional.of(new MetricEvent.RaceEnded(
                continued.staying().stream().anyMatch(Attempt::isPresent)
                        ? MetricEvent.RaceEnd.WON
                        : MetricEvent.RaceEnd.LOST));
    }

    private static Optional<MetricEvent> scalingUp(@Nullable Attempt was, Attempt is) {
        boolean ordered = is.goal() == Order.Goal.RUN && (was == null || is.orderDiffersFrom(was));
        return ordered && !is.order().fitting().scaleUp().isZero()
                ? Optional.of(new MetricEvent.ScalingUp(is.cluster()))
                : Optional.empty();
    }

    private static Optional<MetricEvent> attempt(
            Workload before, Workload after, @Nullable Attempt was, Attempt is, Instant now) {
        if (was == null) {
            return Optional.of(new MetricEvent.Placed(is.cluster()));
        }
        if (is.eviction() != null && is.eviction() != was.eviction()) {
            return Optional.of(new MetricEvent.Evicted(is.cluster(), is.eviction()));
        }
        // A move on request withdraws too, and starts the wait afresh.
        if (was.goal() == Order.Goal.RUN
                && is.goal() == Order.Goal.WITHDRAW
                && before.queue().equals(after.queue())) {
            return Optional.of(new MetricEvent.Withdrawn(
                    is.cluster(),
                    is.observed().refusal() == null
                            ? MetricEvent.WithdrawalCause.NOT_STARTED
                            : MetricEvent.WithdrawalCause.REFUSED));
        }
        boolean bound = was.isProvisional()
                && is.goal() == Order.Goal.RUN
                && !is.isProvisional()
                && is.observed().runnables().stream()
                        .flatMap(runnable -> runnable.pods().stream())
                        .anyMatch(pod -> pod.node() != null);
        return bound
                ? Optional.of(
                        new MetricEvent.Bound(Duration.between(after.queue().since(), now)))
                : Optional.empty();
    }

    /** Whether its other checks have passed, but its Jobs have not passed in any cluster yet. */
    private static boolean jobsAreNext(Workload workload) {
        return workload.isLive()
                && workload.permit().hasPassed()
                && !workload.revision().isSureOfPermit()
                && workload.permit().clusters().stream().noneMatch(ClusterPermit::hasPassed);
    }
}
