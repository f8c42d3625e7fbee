package dev.federation.server.core.workload;

import dev.federation.api.rest.CheckOutcome;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a revision must pass before it goes to a cluster. Its {@code job} checks come last, and must pass in each
 * cluster. The others are asked once.
 *
 * @param checks in the order of their names. The outcomes of the job checks are in {@code clusters}
 * @param asking null until a cluster has been found for the other checks to be asked about
 * @param granted whether it has gone to a cluster. From then on only its job checks gate it
 * @param clusters those in which its job checks have begun, the most recent last
 * @param nextNumber for the next of those
 * @param previous that of {@link Rollout#previous()}, which may still go to further clusters
 */
public record Permit(
        List<CheckState> checks,
        @Nullable Asking asking,
        boolean granted,
        List<ClusterPermit> clusters,
        int nextNumber,
        @Nullable Permit previous) {
    static final Permit NO_CHECKS = new Permit(List.of(), null, false, List.of(), 1, null);

    public record Asking(String cluster, Instant since, Instant deadline) {}

    /** A permit that was stored without numbers ran its Jobs in the cluster that was asked about, as number 0. */
    public Permit {
        if (nextNumber == 0) {
            nextNumber = 1;
            List<CheckState> jobs = checks.stream().filter(CheckState::isJob).toList();
            if (asking != null && !jobs.isEmpty()) {
                clusters = List.of(new ClusterPermit(asking.cluster(), 0, jobs, false, asking.deadline()).with(jobs));
            }
        }
    }

    /** Whether all have passed but the job checks. */
    public boolean hasPassed() {
        return checks.stream().allMatch(check -> check.isJob() || check.hasPassed());
    }

    /** Whether no check can still keep the revision from every cluster. */
    boolean isCertain() {
        return granted || (hasPassed() && jobs().isEmpty());
    }

    List<CheckRule> jobs() {
        return checks.stream().filter(CheckState::isJob).map(CheckState::rule).toList();
    }

    /** Each check once. A job check is shown as it stands in the cluster where it does worst. */
    List<CheckState> shown() {
        return checks.stream().map(this::shown).toList();
    }

    Optional<CheckState> find(String name) {
        return checks.stream().filter(check -> check.name().equals(name)).findFirst();
    }

    Optional<ClusterPermit> in(String cluster) {
        return clusters.stream().filter(one -> one.cluster().equals(cluster)).findFirst();
    }

    Optional<ClusterPermit> lastCluster() {
        return clusters.stream().reduce((earlier, later) -> later);
    }

    List<CheckState> unpassed() {
        return shown().stream().filter(check -> !check.hasPassed()).toList();
    }

    Optional<Instant> lastAnswer() {
        return shown().stream().flatMap(check -> Stream.ofNullable(check.at())).max(Comparator.naturalOrder());
    }

    Permit with(CheckState next) {
        return with(next.replacedIn(checks));
    }

    Permit with(List<CheckState> next) {
        return new Permit(next, asking, granted, clusters, nextNumber, previous);
    }

    /** Adds the cluster, or replaces its earlier state. It becomes the most recent. */
    Permit with(ClusterPermit next) {
        return withClusters(Stream.concat(without(next.cluster()).clusters.stream(), Stream.of(next))
                .toList());
    }

    Permit without(String cluster) {
        return withClusters(
                clusters.stream().filter(one -> !one.cluster().equals(cluster)).toList());
    }

    Permit withClusters(List<ClusterPermit> next) {
        int number = next.stream().mapToInt(one -> one.number() + 1).reduce(nextNumber, Math::max);
        return new Permit(checks, asking, granted, next, number, previous);
    }

    /** Of the previous revision's permit, only one with job checks needs keeping. */
    Permit after(@Nullable Permit earlier) {
        Permit kept = earlier == null || earlier.jobs().isEmpty() ? null : earlier.after(null);
        return new Permit(checks, asking, granted, clusters, nextNumber, kept);
    }

    /** The permit with which the next revision starts. */
    Permit next(@Nullable Permit earlier) {
        return new Permit(List.of(), null, false, List.of(), unusedNumber(), null).after(earlier);
    }

    /** No revision of the workload has had it, so no Job that has run can be taken for the new cluster's. */
    int unusedNumber() {
        return previous == null ? nextNumber : Math.max(nextNumber, previous.nextNumber);
    }

    Permit asked(@Nullable Asking next) {
        return new Permit(checks, next, granted, clusters, nextNumber, previous);
    }

    /** It is found in a cluster, so the checks that are open here must have passed since. */
    Permit usedUnseen() {
        return with(checks.stream()
                        .filter(check -> check.isJob() || check.hasPassed())
                        .toList())
                .used();
    }

    Permit used() {
        return new Permit(checks, asking, true, clusters, nextNumber, previous);
    }

    private CheckState shown(CheckState check) {
        if (!check.isJob() || check.outcome() == CheckOutcome.FAILED) {
            return check;
        }
        return Stream.of(
                        clusters.stream().filter(one -> one.failure().isPresent()),
                        clusters.stream().filter(one -> one.deadline() != null),
                        clusters.stream().filter(ClusterPermit::hasPassed))
                .flatMap(Function.identity())
                .flatMap(one -> one.checks().stream())
                .filter(state -> state.name().equals(check.name()))
                .findFirst()
                .orElse(check);
    }
}
