package dev.federation.server.core.workload;

import dev.federation.api.rest.CheckOutcome;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the {@code job} checks of one revision stand in one cluster.
 *
 * @param number keeps its Jobs apart from those of the revision's other clusters
 * @param checks in the order in which their Jobs run
 * @param failover whether the cluster is to take over from one that is lost or drained
 * @param deadline null unless the revision is waiting for these Jobs
 */
public record ClusterPermit(
        String cluster,
        int number,
        List<CheckState> checks,
        boolean failover,
        @Nullable Instant deadline) {

    boolean hasPassed() {
        return current().isEmpty();
    }

    /** The first check that has not passed. */
    Optional<CheckState> current() {
        return checks.stream().filter(check -> !check.hasPassed()).findFirst();
    }

    Optional<CheckState> failure() {
        return checks.stream()
                .filter(check -> check.outcome() == CheckOutcome.FAILED)
                .findFirst();
    }

    ClusterPermit until(@Nullable Instant next) {
        return new ClusterPermit(cluster, number, checks, failover, next);
    }

    /** The wait ends with the last pass or the first failure. */
    ClusterPermit with(List<CheckState> states) {
        ClusterPermit next = new ClusterPermit(cluster, number, states, failover, deadline);
        return next.hasPassed() || next.failure().isPresent() ? next.until(null) : next;
    }

    /** With these checks in place of its own. An outcome stays only if its definition does. */
    ClusterPermit under(List<CheckRule> rules) {
        return with(rules.stream()
                .map(rule -> checks.stream()
                        .filter(check -> check.name().equals(rule.name()))
                        .findFirst()
                        .map(check -> check.under(rule))
                        .orElseGet(() -> CheckState.unanswered(rule)))
                .toList());
    }

    ClusterPermit with(CheckState next) {
        return with(next.replacedIn(checks));
    }
}
