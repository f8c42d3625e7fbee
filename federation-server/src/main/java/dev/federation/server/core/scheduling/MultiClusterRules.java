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
     * A copy that is in trouble is updated first, since it has the least to lose and may be what a rollback is for.
     * Clusters that have no copy come last.
     */
    static List<Cluster> inRolloutOrder(QueuedWorkload ticket, Collection<Cluster> clusters) {
        return Strategies.rank(ticket.request(), clusters).stream()
                .sorted(Comparator.comparing((Cluster cluster) -> !hasUnavailableOldCopy(ticket, cluster))
                        .thenComparing(cluster -> ticket.copyIn(cluster).isEmpty()))
                .toList();
    }

    static boolean hasUnavailableOldCopy(QueuedWorkload ticket, Cluster cluster) {
        return ticket.copyIn(cluster)
                .filter(copy -> copy.state() == ExistingCopy.State.OUTDATED && !copy.available())
                .isPresent();
    }

    /** Why the cluster is owed no new pods. One that is only {@code Stale} is, and is waited for. */
    static Optional<Rejection> exclusion(QueuedWorkload ticket, Cluster cluster) {
        return ClusterFilters.firstExclusion(ticket.request(), cluster).map(Rejection::excluded);
    }

    /** Whether it has a copy from a revision that selected it, and this one does not. */
    static boolean isDeselected(QueuedWorkload ticket, Cluster cluster) {
        return ticket.copyIn(cluster)
                        .filter(copy -> copy.state() == ExistingCopy.State.OUTDATED)
                        .isPresent()
                && !cluster.isSelectedBy(ticket.request());
    }

    /** Whether the revision has proved itself wherever it has gone, so that other copies may give up pods. */
    static boolean isSteady(QueuedWorkload ticket) {
        return ticket.copies().stream()
                .allMatch(copy -> copy.state() == ExistingCopy.State.OUTDATED
                        || copy.state() == ExistingCopy.State.GOING
                        || (copy.state() == ExistingCopy.State.CURRENT && copy.available()));
    }

    /** Copies go last, once every other one is up to date. */
    static boolean mayDisplace(QueuedWorkload ticket, List<String> clusters) {
        List<ExistingCopy> rest = ticket.copies().stream()
                .filter(copy -> !clusters.contains(copy.cluster()) && copy.state() != ExistingCopy.State.GOING)
                .toList();
        return !clusters.isEmpty()
                && !rest.isEmpty()
                && rest.stream().allMatch(copy -> copy.state() == ExistingCopy.State.CURRENT && copy.available());
    }
}
