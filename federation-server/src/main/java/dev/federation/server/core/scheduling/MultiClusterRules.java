package dev.federation.server.core.scheduling;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.strategy.Strategies;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The rules that duplicated and divided bundles share: which clusters count, and in which order. */
final class MultiClusterRules {
    private MultiClusterRules() {}

    /**
     * Clusters whose outdated copy is unavailable come first: they have the least to lose, and may be the reason for a
     * rollback. Clusters without a copy come last.
     */
    static List<Cluster> inRolloutOrder(QueuedWorkload workload, Collection<Cluster> clusters) {
        return Strategies.rank(workload.request(), clusters).stream()
                .sorted(Comparator.comparing((Cluster cluster) -> !hasUnavailableOldCopy(workload, cluster))
                        .thenComparing(cluster -> workload.copyIn(cluster).isEmpty()))
                .toList();
    }

    static boolean hasUnavailableOldCopy(QueuedWorkload workload, Cluster cluster) {
        return workload.copyIn(cluster)
                .filter(copy -> copy.state() == ExistingCopy.State.OUTDATED && !copy.available())
                .isPresent();
    }

    /** Why the cluster should get no new pods. A {@code Stale} cluster is not excluded: the bundle waits for it. */
    static Optional<Rejection> exclusion(QueuedWorkload workload, Cluster cluster) {
        return ClusterFilters.firstExclusion(workload.request(), cluster).map(Rejection::excluded);
    }

    /** Whether the cluster has a copy of an earlier revision, and the new revision does not select the cluster. */
    static boolean isDeselected(QueuedWorkload workload, Cluster cluster) {
        return workload.copyIn(cluster)
                        .filter(copy -> copy.state() == ExistingCopy.State.OUTDATED)
                        .isPresent()
                && !cluster.isSelectedBy(workload.request());
    }

    /** Whether the revision is available in every cluster that has it, so that other copies may give up pods. */
    static boolean isSteady(QueuedWorkload workload) {
        return workload.copies().stream()
                .allMatch(copy -> copy.state() == ExistingCopy.State.OUTDATED
                        || copy.state() == ExistingCopy.State.GOING
                        || (copy.state() == ExistingCopy.State.CURRENT && copy.available()));
    }

    /** Whether the copies in these clusters may be removed. They go last, once all others are current and available. */
    static boolean mayDisplace(QueuedWorkload workload, List<String> clusters) {
        List<ExistingCopy> rest = workload.copies().stream()
                .filter(copy -> !clusters.contains(copy.cluster()) && copy.state() != ExistingCopy.State.GOING)
                .toList();
        return !clusters.isEmpty()
                && !rest.isEmpty()
                && rest.stream().allMatch(copy -> copy.state() == ExistingCopy.State.CURRENT && copy.available());
    }
}
