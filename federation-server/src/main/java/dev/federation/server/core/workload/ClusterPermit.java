package dev.federation.server.core.workload;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the {@code job} checks of one revision stand in one cluster.
 *
 * @param number keeps the names of its Jobs apart from those in the workload's other clusters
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
    public boolean hasPassed() {
        return current().isEmpty();
    }

    /** The first check that has not passed. */
    public Optional<CheckState> current() {
        return checks.stream().filter(check -> !check.hasPassed()).findFirst();
    }

    public Optional<CheckState> failure() {
        return checks.stream().filter(CheckState::hasFailed).findFirst();
    }

    public ClusterPermit until(@Nullable Instant next) {
        return new ClusterPermit(cluster, number, checks, failover, next);
    }

    public ClusterPermit with(List<CheckState> states) {
        return new ClusterPermit(cluster, number, states, failover, deadline);
    }

    public ClusterPermit with(CheckState next) {
        return with(next.replacedIn(checks));
    }
}
