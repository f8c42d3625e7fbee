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

    private final QueuedWorkload ticket;
    private final List<PodSet> runnables;
    private final List<ClusterShare> clusterShares = new ArrayList<>();

    DividedPlanner(QueuedWorkload ticket, Collection<Cluster> fleet, CycleState cycle) {
        this.ticket = ticket;
        runnables = ticket.request().podSets().stream()
                .filter(pods -> pods.kind().holdsRoom())
                .sorted(BundleFit.LARGEST_FIRST)
                .toList();
        List<String> ids = runnables.stream().map(pods -> pods.ref().id()).toList();
        Strategies.rank(ticket.request(), fleet)
                .forEach(cluster ->
                        clusterShares.add(new ClusterShare(ticket, cluster, ids, clusterShares.size(), cycle)));
    }

    Decision next() {
        clusterShares.forEach(ClusterShare::keepWhatFits);
        runnables.forEach(this::shrink);
        grow(runnables, false);
        grow(runnables, true);

        // A revision starts only if all of it fits. Later, as many replicas as do are better than none.
        Optional<PodSet> lacking =
                runnables.stream().filter(pods -> missing(pods) > 0).findFirst();
        boolean covered = lacking.isEmpty()
                && clusterShares.stream()
                        .allMatch(portion -> !portion.is(ExistingCopy.State.GOING) || portion.isEmpty());
        List<ClusterShare> wanted = sharesToKeep();
        if (lacking.isEmpty() || ticket.hasBegun()) {
            List<Decision.Chosen> chosen = chooseUpdates(wanted, covered);
            if (!chosen.isEmpty()) {
                return new Decision.Step(chosen, picked(chosen), List.of());
            }
        }
        List<String> spare = clusterShares.stream()
                .filter(portion -> portion.hasOwnCopy() && !wanted.contains(portion))
                .map(portion -> portion.cluster.name())
                .toList();
        return covered && MultiClusterRules.mayDisplace(ticket, spare)
                ? new Decision.Step(List.of(), List.of(), spare)
                : unschedulable(
                        wanted.isEmpty() ? lacking.or(() -> runnables.stream().findFirst()) : lacking);
    }

    private int missing(PodSet pods) {
        return pods.replicas()
                - clusterShares.stream()
                        .mapToInt(portion -> portion.get(pods.ref().id()))
                        .sum();
    }

    /** Replicas that do not serve, and that no update can reach now, are the first to be too many. */
    private void shrink(PodSet pods) {
        String runnable = pods.ref().id();
        int surplus = -missing(pods);
        for (ClusterShare portion : clusterShares) {
            int idle = portion.canChange() ? 0 : portion.get(runnable) - portion.serving(runnable);
            int fewer = Math.max(0, Math.min(surplus, idle));
            portion.set(runnable, portion.get(runnable) - fewer);
            surplus -= fewer;
        }
        Apportionment.shrink(clusterShares, runnable, surplus);
    }

    /** Each fit seats all the earlier runnables too. So many are tried together first, and then by halves. */
    private void grow(List<PodSet> some, boolean scalable) {
        List<PodSet> lacking = some.stream().filter(pods -> missing(pods) > 0).toList();
        if (lacking.size() <= GROWN_ONE_BY_ONE) {
            lacking.forEach(pods -> grow(pods, scalable));
        } else if (!growTogether(lacking, scalable)) {
            grow(lacking.subList(0, lacking.size() / 2), scalable);
            grow(lacking.subList(lacking.size() / 2, lacking.size()), scalable);
        }
    }

    /** Gives every cluster its due of each runnable if all of that fits, and otherwise changes nothing. */
    private boolean growTogether(List<PodSet> some, boolean scalable) {
        List<ClusterShare> open =
                clusterShares.stream().filter(ClusterShare::canGrow).toList();
        List<Runnable> undo = open.stream().map(ClusterShare::savepoint).toList();
        Set<ClusterShare> grown = new HashSet<>();
        for (PodSet pods : some) {
            String runnable = pods.ref().id();
            for (Apportionment.Allocation claim : Apportionment.grow(open, runnable, missing(pods), latestGrowth())) {
                if (claim.replicas() > claim.share().get(runnable)) {
                    grown.add(claim.share());
                }
                claim.share().set(runnable, claim.replicas());
                claim.share().lastGrown = claim.lastGrown();
            }
        }
        boolean fits = open.stream().filter(grown::contains).allMatch(portion -> portion.fits(scalable));
        if (!fits) {
            undo.forEach(Runnable::run);
        }
        return fits;
    }

    private long latestGrowth() {
        return clusterShares.stream()
                .mapToLong(portion -> portion.lastGrown)
                .max()
                .orElse(0);
    }

    /** A cluster that cannot take its due is given what fits, and the rest is shared among the others again. */
    private void grow(PodSet pods, boolean scalable) {
        String runnable = pods.ref().id();
        List<ClusterShare> open = new ArrayList<>(clusterShares);
        open.removeIf(portion -> !portion.canGrow());
        while (missing(pods) > 0 && !open.isEmpty()) {
            List<Apportionment.Allocation> claims = Apportionment.grow(open, runnable, missing(pods), latestGrowth());
            for (Apportionment.Allocation claim : claims) {
                int fitting = claim.share().maxFitting(runnable, claim.replicas(), scalable);
                if (fitting < claim.replicas()) {
                    claim.share().set(runnable, fitting);
                    open.remove(claim.share());
                }
            }
            if (open.size() == claims.size()) {
                for (Apportionment.Allocation claim : claims) {
                    claim.share().set(runnable, claim.replicas());
                    claim.share().lastGrown = claim.lastGrown();
                }
            }
        }
    }

    /** Those with a share. A bundle that is scaled to zero keeps its objects where they are, or somewhere. */
    private List<ClusterShare> sharesToKeep() {
        if (runnables.stream().anyMatch(pods -> pods.replicas() > 0)) {
            return clusterShares.stream().filter(portion -> !portion.isEmpty()).toList();
        }
        List<ClusterShare> staying = clusterShares.stream()
                .filter(portion -> portion.copy.isPresent() && !MultiClusterRules.isDeselected(ticket, portion.cluster))
                .toList();
        return staying.isEmpty()
                ? clusterShares.stream().filter(ClusterShare::canGrow).limit(1).toList()
                : staying;
    }

    /** A cluster gives replicas up only once those that take them over have them running. */
    private List<Decision.Chosen> chooseUpdates(List<ClusterShare> wanted, boolean covered) {
        boolean mayShrink = covered && MultiClusterRules.isSteady(ticket);
        boolean othersGrow = wanted.stream().anyMatch(portion -> portion.grows() && !portion.shrinks());
        List<ClusterShare> due = wanted.stream()
                .filter(portion -> portion.canChange()
                        && (!portion.is(ExistingCopy.State.CURRENT) || portion.grows() || portion.shrinks()))
                .filter(portion -> !portion.shrinks() || (mayShrink && !othersGrow))
                .sorted(Comparator.comparing((ClusterShare portion) ->
                                !MultiClusterRules.hasUnavailableOldCopy(ticket, portion.cluster))
                        .thenComparing(portion -> !portion.grows()))
                .toList();
        List<Decision.Chosen> chosen = new ArrayList<>();
        List<ClusterShare> changed = new ArrayList<>();
        int slots = ticket.slots();
        for (ClusterShare portion : due) {
            boolean resized = portion.is(ExistingCopy.State.CURRENT);
            Optional<Decision.Chosen> fit = (resized || slots > 0) && keepsEnoughReady(portion, changed)
                    ? portion.evaluate().onAnyNodes()
                    : Optional.empty();
            if (fit.isPresent()) {
                chosen.add(fit.get());
                changed.add(portion);
                slots -= resized ? 0 : 1;
            }
        }
        return chosen.isEmpty() && slots > 0 ? updateWithoutLoss(due) : chosen;
    }

    /** Whether it gives up no ready replica that the service needs, once these others have given up theirs. */
    private boolean keepsEnoughReady(ClusterShare portion, List<ClusterShare> changed) {
        return runnables.stream().allMatch(pods -> {
            String runnable = pods.ref().id();
            int serving = clusterShares.stream()
                            .mapToInt(any -> any.serving(runnable))
                            .sum()
                    - changed.stream().mapToInt(other -> other.loss(runnable)).sum();
            return portion.loss(runnable) <= Math.max(0, serving - pods.replicas());
        });
    }

    /** Where each has the ready replicas of another Deployment, none could go first. One then shrinks later. */
    private List<Decision.Chosen> updateWithoutLoss(List<ClusterShare> due) {
        return due.stream()
                .filter(portion -> portion.is(ExistingCopy.State.OUTDATED) && !keepsEnoughReady(portion, List.of()))
                .flatMap(portion -> portion.evaluateWithoutLoss().onAnyNodes().stream())
                .limit(1)
                .toList();
    }

    /** In the order in which they got their last replica, so that the next leftover goes to another. */
    private List<Cluster> picked(List<Decision.Chosen> chosen) {
        return clusterShares.stream()
                .filter(portion -> portion.grows()
                        && chosen.stream().anyMatch(one -> one.cluster().equals(portion.cluster)))
                .sorted(Comparator.comparingLong(portion -> portion.lastGrown))
                .map(portion -> portion.cluster)
                .toList();
    }

    private Decision unschedulable(Optional<PodSet> lacking) {
        Map<String, Rejection> rejections = new HashMap<>();
        Map<String, Integer> shares = new HashMap<>();
        for (ClusterShare portion : clusterShares) {
            shares.put(
                    portion.cluster.name(),
                    runnables.stream()
                            .mapToInt(pods -> portion.get(pods.ref().id()))
                            .sum());
            rejections.put(
                    portion.cluster.name(),
                    lacking.map(pods -> portion.whyNoMore(pods.ref().id())).orElseGet(portion::whyNotUpdated));
        }
        return new Decision.Unschedulable(
                rejections,
                lacking.filter(pods -> missing(pods) > 0)
                        .map(pods -> "No room for " + missing(pods) + " of the " + pods.replicas() + " replicas of "
                                + pods.ref())
                        .orElse(null),
                shares);
    }
}
