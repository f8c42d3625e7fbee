package dev.federation.server.core.scheduling;

import dev.federation.api.facts.PodSet;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.fit.BundleFit;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.strategy.Strategies;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Shares each Deployment's replicas among the selected clusters, by weight and up to what fits. No plan is stored: each
 * step is worked out afresh from the shares that the clusters have, so replicas move only when they must.
 */
final class DividedPlanner {
    static final String WEIGHT = "Weight";

    private static final int GROWN_ONE_BY_ONE = 8;

    private final QueuedWorkload workload;
    private final List<PodSet> runnables;
    private final List<ClusterShare> clusterShares = new ArrayList<>();

    DividedPlanner(QueuedWorkload workload, Collection<Cluster> fleet, CycleState cycle) {
        this.workload = workload;
        runnables = workload.request().podSets().stream()
                .filter(pods -> pods.kind().holdsRoom())
                .sorted(BundleFit.LARGEST_FIRST)
                .toList();
        List<String> ids = runnables.stream().map(pods -> pods.id()).toList();
        Strategies.rank(workload.request(), fleet)
                .forEach(cluster ->
                        clusterShares.add(new ClusterShare(workload, cluster, ids, clusterShares.size(), cycle)));
    }

    Decision next() {
        clusterShares.forEach(ClusterShare::keepWhatFits);
        runnables.forEach(this::shrink);
        grow(runnables, false);
        grow(runnables, true);

        // A revision starts only if all its replicas fit. Once it has started, as many as fit are placed.
        Optional<PodSet> lacking =
                runnables.stream().filter(pods -> missing(pods) > 0).findFirst();
        boolean covered = lacking.isEmpty()
                && clusterShares.stream().allMatch(share -> !share.is(ExistingCopy.State.GOING) || share.isEmpty());
        List<ClusterShare> wanted = sharesToKeep();
        if (lacking.isEmpty() || workload.hasBegun()) {
            List<Decision.Chosen> chosen = chooseUpdates(wanted, covered);
            if (!chosen.isEmpty()) {
                return new Decision.Step(chosen, picked(chosen), List.of());
            }
        }
        List<String> spare = clusterShares.stream()
                .filter(share -> share.hasOwnCopy() && !wanted.contains(share))
                .map(share -> share.cluster.name())
                .toList();
        return covered && MultiClusterRules.mayDisplace(workload, spare)
                ? new Decision.Step(List.of(), List.of(), spare)
                : unschedulable(
                        wanted.isEmpty() ? lacking.or(() -> runnables.stream().findFirst()) : lacking);
    }

    private int missing(PodSet pods) {
        return pods.replicas()
                - clusterShares.stream().mapToInt(share -> share.get(pods.id())).sum();
    }

    /** Removes surplus replicas: first unready ones in clusters that cannot be updated now, and frozen ones last. */
    private void shrink(PodSet pods) {
        String runnable = pods.id();
        int surplus = -missing(pods);
        for (ClusterShare share : clusterShares) {
            int idle = share.canChange() ? 0 : share.get(runnable) - share.serving(runnable);
            int fewer = Math.max(0, Math.min(surplus, idle));
            share.set(runnable, share.get(runnable) - fewer);
            surplus -= fewer;
        }
        List<ClusterShare> open =
                clusterShares.stream().filter(share -> !share.isFrozen()).toList();
        int theirs = Math.min(
                surplus, open.stream().mapToInt(share -> share.get(runnable)).sum());
        Apportionment.shrink(open, runnable, theirs);
        Apportionment.shrink(clusterShares, runnable, surplus - theirs);
    }

    /**
     * Every fit also has to fit the earlier runnables again, so growing many one by one is quadratic. A long list is
     * tried all together first, and then by halves.
     */
    private void grow(List<PodSet> some, boolean scalable) {
        List<PodSet> lacking = some.stream().filter(pods -> missing(pods) > 0).toList();
        if (lacking.size() <= GROWN_ONE_BY_ONE) {
            lacking.forEach(pods -> grow(pods, scalable));
        } else if (!growTogether(lacking, scalable)) {
            grow(lacking.subList(0, lacking.size() / 2), scalable);
            grow(lacking.subList(lacking.size() / 2, lacking.size()), scalable);
        }
    }

    /** Gives every cluster its weighted share of each runnable if all of that fits. Otherwise changes nothing. */
    private boolean growTogether(List<PodSet> some, boolean scalable) {
        List<ClusterShare> open =
                clusterShares.stream().filter(ClusterShare::canGrow).toList();
        List<Runnable> undo = open.stream().map(ClusterShare::savepoint).toList();
        Set<ClusterShare> grown = new HashSet<>();
        for (PodSet pods : some) {
            String runnable = pods.id();
            for (Apportionment.Allocation allocation :
                    Apportionment.grow(open, runnable, missing(pods), latestGrowth())) {
                if (allocation.replicas() > allocation.share().get(runnable)) {
                    grown.add(allocation.share());
                }
                allocation.share().set(runnable, allocation.replicas());
                allocation.share().lastGrown = allocation.lastGrown();
            }
        }
        boolean fits = open.stream().filter(grown::contains).allMatch(share -> share.fits(scalable));
        if (!fits) {
            undo.forEach(Runnable::run);
        }
        return fits;
    }

    private long latestGrowth() {
        return clusterShares.stream().mapToLong(share -> share.lastGrown).max().orElse(0);
    }

    /** A cluster that cannot take its weighted share gets what fits, and the other clusters divide the rest again. */
    private void grow(PodSet pods, boolean scalable) {
        String runnable = pods.id();
        List<ClusterShare> open = new ArrayList<>(clusterShares);
        open.removeIf(share -> !share.canGrow());
        while (missing(pods) > 0 && !open.isEmpty()) {
            List<Apportionment.Allocation> allocations =
                    Apportionment.grow(open, runnable, missing(pods), latestGrowth());
            for (Apportionment.Allocation allocation : allocations) {
                int fitting = allocation.share().maxFitting(runnable, allocation.replicas(), scalable);
                if (fitting < allocation.replicas()) {
                    allocation.share().set(runnable, fitting);
                    open.remove(allocation.share());
                }
            }
            if (open.size() == allocations.size()) {
                for (Apportionment.Allocation allocation : allocations) {
                    allocation.share().set(runnable, allocation.replicas());
                    allocation.share().lastGrown = allocation.lastGrown();
                }
            }
        }
    }

    /**
     * The shares that have replicas. A bundle that is scaled to zero keeps its objects in the clusters that have them,
     * or else gets one cluster for them. A cluster that refuses the revision loses its copy, as at any other scale.
     */
    private List<ClusterShare> sharesToKeep() {
        if (runnables.stream().anyMatch(pods -> pods.replicas() > 0)) {
            return clusterShares.stream().filter(share -> !share.isEmpty()).toList();
        }
        List<ClusterShare> staying = clusterShares.stream()
                .filter(share -> share.copy.isPresent() && !MultiClusterRules.isDeselected(workload, share.cluster))
                .filter(share -> !share.is(ExistingCopy.State.OUTDATED) || !share.isRefused())
                .toList();
        return staying.isEmpty()
                ? clusterShares.stream()
                        .filter(share -> share.canGrow() && !share.isRefused())
                        .limit(1)
                        .toList()
                : staying;
    }

    /** The clusters to change now. A cluster gives up replicas only once their replacements run elsewhere. */
    private List<Decision.Chosen> chooseUpdates(List<ClusterShare> wanted, boolean covered) {
        boolean mayShrink = covered && MultiClusterRules.isSteady(workload);
        boolean othersGrow = wanted.stream().anyMatch(share -> share.grows() && !share.shrinks());
        List<ClusterShare> due = wanted.stream()
                .filter(share -> share.canChange()
                        && (!share.is(ExistingCopy.State.CURRENT) || share.grows() || share.shrinks()))
                .filter(share -> !share.shrinks() || (mayShrink && !othersGrow))
                .sorted(Comparator.comparing((ClusterShare share) ->
                                !MultiClusterRules.hasUnavailableOldCopy(workload, share.cluster))
                        .thenComparing(share -> !share.grows()))
                .toList();
        List<Decision.Chosen> chosen = new ArrayList<>();
        List<ClusterShare> changed = new ArrayList<>();
        int slots = workload.slots();
        for (ClusterShare share : due) {
            boolean resized = share.is(ExistingCopy.State.CURRENT);
            Optional<Decision.Chosen> fit = (resized || slots > 0) && keepsEnoughReady(share, changed)
                    ? share.evaluate().onAnyNodes()
                    : Optional.empty();
            if (fit.isPresent()) {
                chosen.add(fit.get());
                changed.add(share);
                slots -= resized ? 0 : 1;
            }
        }
        return chosen.isEmpty() && slots > 0 ? updateWithoutLoss(due) : chosen;
    }

    /** Whether enough replicas stay ready if this share is applied after those in {@code changed}. */
    private boolean keepsEnoughReady(ClusterShare share, List<ClusterShare> changed) {
        return runnables.stream().allMatch(pods -> {
            String runnable = pods.id();
            int serving = clusterShares.stream()
                            .mapToInt(any -> any.serving(runnable))
                            .sum()
                    - changed.stream().mapToInt(other -> other.loss(runnable)).sum();
            return share.loss(runnable) <= Math.max(0, serving - pods.replicas());
        });
    }

    /**
     * Breaks a deadlock. If each cluster has the needed ready replicas of a different Deployment, none may shrink
     * first. One cluster is then updated without giving up any, and shrinks later.
     */
    private List<Decision.Chosen> updateWithoutLoss(List<ClusterShare> due) {
        return due.stream()
                .filter(share -> share.is(ExistingCopy.State.OUTDATED) && !keepsEnoughReady(share, List.of()))
                .flatMap(share -> share.evaluateWithoutLoss().onAnyNodes().stream())
                .limit(1)
                .toList();
    }

    /**
     * The clusters that grow, in the order in which they got their last replica, so that the next leftover replica goes
     * to another cluster.
     */
    private List<Cluster> picked(List<Decision.Chosen> chosen) {
        return clusterShares.stream()
                .filter(share -> share.grows()
                        && chosen.stream().anyMatch(one -> one.cluster().equals(share.cluster)))
                .sorted(Comparator.comparingLong(share -> share.lastGrown))
                .map(share -> share.cluster)
                .toList();
    }

    private Decision unschedulable(Optional<PodSet> lacking) {
        Map<String, Rejection> rejections = new HashMap<>();
        Map<String, Integer> totals = new HashMap<>();
        for (ClusterShare share : clusterShares) {
            totals.put(
                    share.cluster.name(),
                    runnables.stream().mapToInt(pods -> share.get(pods.id())).sum());
            rejections.put(
                    share.cluster.name(),
                    lacking.map(pods -> share.whyNoMore(pods.id())).orElseGet(share::whyNotUpdated));
        }
        return new Decision.Unschedulable(
                rejections,
                lacking.filter(pods -> missing(pods) > 0)
                        .map(pods -> "No room for " + missing(pods) + " of the " + pods.replicas() + " replicas of "
                                + pods.ref())
                        .orElse(null),
                totals);
    }
}
