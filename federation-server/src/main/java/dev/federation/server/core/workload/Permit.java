package dev.federation.server.core.workload;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checks that a revision must pass before it goes to a cluster. Its {@code job} checks come last, and must pass in
 * each cluster. The others are asked once.
 *
 * @param checks in the order of their names. The outcomes of the job checks are in {@code clusters}
 * @param request null until the scheduler has found a cluster that the other checks can be asked about
 * @param clusters those in which job checks have begun, the most recent last
 */
public record Permit(List<CheckState> checks, @Nullable Request request, List<ClusterPermit> clusters) {
    public static final Permit NO_CHECKS = new Permit(List.of(), null, List.of());

    public record Request(String cluster, Instant since, Instant deadline) {}

    /** Whether all checks have passed, apart from the job checks. */
    public boolean hasPassed() {
        return checks.stream().allMatch(check -> check.isJob() || check.hasPassed());
    }

    public Optional<CheckState> failure() {
        return checks.stream().filter(CheckState::hasFailed).findFirst();
    }

    public List<CheckRule> jobs() {
        return checks.stream().filter(CheckState::isJob).map(CheckState::rule).toList();
    }

    /** Each check once. A job check is shown as it stands in the cluster where it does worst. */
    public List<CheckState> shown() {
        return checks.stream()
                .map(one -> one.isJob() && !one.hasFailed() ? shown(one) : one)
                .toList();
    }

    public List<CheckState> unpassed() {
        return shown().stream().filter(check -> !check.hasPassed()).toList();
    }

    public Optional<CheckState> find(String name) {
        return checks.stream().filter(check -> check.name().equals(name)).findFirst();
    }

    public Optional<ClusterPermit> in(String cluster) {
        return clusters.stream().filter(one -> one.cluster().equals(cluster)).findFirst();
    }

    public Optional<ClusterPermit> lastCluster() {
        return clusters.stream().reduce((earlier, later) -> later);
    }

    public boolean hasPassedIn(String cluster) {
        return in(cluster).filter(ClusterPermit::hasPassed).isPresent();
    }

    public Permit with(CheckState next) {
        return with(next.replacedIn(checks));
    }

    public Permit with(List<CheckState> next) {
        return new Permit(next, request, clusters);
    }

    /** Adds the cluster, or replaces its earlier state. It becomes the most recent. */
    public Permit with(ClusterPermit next) {
        Stream<ClusterPermit> others = without(next.cluster()).clusters.stream();
        return new Permit(
                checks, request, Stream.concat(others, Stream.of(next)).toList());
    }

    public Permit without(String cluster) {
        Predicate<ClusterPermit> other = one -> !one.cluster().equals(cluster);
        return new Permit(checks, request, clusters.stream().filter(other).toList());
    }

    public Permit withEach(UnaryOperator<ClusterPermit> change) {
        return new Permit(checks, request, clusters.stream().map(change).toList());
    }

    public Permit asked(@Nullable Request next) {
        return new Permit(checks, next, clusters);
    }

    private CheckState shown(CheckState check) {
        List<ClusterPermit> worstFirst = new ArrayList<>();
        clusters.stream().filter(one -> one.failure().isPresent()).forEach(worstFirst::add);
        clusters.stream().filter(one -> one.deadline() != null).forEach(worstFirst::add);
        clusters.stream().filter(ClusterPermit::hasPassed).forEach(worstFirst::add);
        return worstFirst.stream()
                .flatMap(one -> one.checks().stream())
                .filter(state -> state.name().equals(check.name()))
                .findFirst()
                .orElse(check);
    }
}
