package dev.federation.server.core.scheduling;

import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.affinity.ServicePeers;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.strategy.Strategies;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One cluster's replicas of a divided bundle, while {@link DividedPlanner} works them out. Runnables are given by their
 * ids.
 */
final class ClusterShare {
    private static final int GUESSES = 2;

    final Cluster cluster;
    final int tier;
    final Optional<ExistingCopy> copy;

    /** When the cluster last got a replica, as a sequence number. In a tie, the lowest gets the next replica. */
    long lastGrown;

    private final QueuedWorkload workload;
    private final ClusterOverrides overrides;
    private final CycleState cycle;
    private final Map<String, Integer> previous = new HashMap<>();
    private final Map<String, Integer> idle = new HashMap<>();
    private final Map<String, Integer> replicas = new HashMap<>();

    /** Why the cluster cannot be sent anything now. */
    private final Optional<Rejection> objection;

    /** Why the cluster gets no more replicas than it already has. */
    private final Optional<Rejection> exclusion;

    private int probes;

    ClusterShare(QueuedWorkload workload, Cluster cluster, List<String> runnables, long lastGrown, CycleState cycle) {
        this.cycle = cycle;
        this.workload = workload;
        this.cluster = cluster;
        this.lastGrown = lastGrown;
        tier = Strategies.tier(workload.request(), cluster);
        copy = workload.copyIn(cluster);
        overrides = workload.overridesFor(cluster);
        Map<String, Integer> ordered = copy.map(ExistingCopy::replicas).orElse(Map.of());
        Map<String, Integer> notReady = copy.map(ExistingCopy::idle).orElse(Map.of());
        Iterator<String> dropped = ordered.keySet().stream()
                .filter(runnable -> !runnables.contains(runnable))
                .sorted()
                .iterator();
        for (String runnable : runnables) {
            // A renamed Deployment inherits its predecessor's share, so the old one is not scaled down early.
            String predecessor = ordered.containsKey(runnable) || !dropped.hasNext() ? runnable : dropped.next();
            previous.put(runnable, ordered.getOrDefault(predecessor, 0));
            idle.put(runnable, notReady.getOrDefault(predecessor, 0));
            replicas.put(runnable, MultiClusterRules.isDeselected(workload, cluster) ? 0 : previous(runnable));
        }
        objection = evaluate(replicas).objection();
        exclusion = MultiClusterRules.exclusion(workload, cluster)
                .or(() -> Optional.of(Rejection.excluded(new Reason(DividedPlanner.WEIGHT, "Its weight is 0", 0)))
                        .filter(unused -> weight() == 0));
    }

    int weight() {
        return cluster.registration().weight();
    }

    int get(String runnable) {
        return replicas.getOrDefault(runnable, 0);
    }

    void set(String runnable, int count) {
        replicas.put(runnable, count);
    }

    boolean isEmpty() {
        return replicas.values().stream().allMatch(count -> count == 0);
    }

    boolean is(ExistingCopy.State state) {
        return copy.filter(there -> there.state() == state).isPresent();
    }

    /** Whether the cluster has a copy that the revision may update or displace. */
    boolean hasOwnCopy() {
        return is(ExistingCopy.State.CURRENT) || is(ExistingCopy.State.OUTDATED);
    }

    boolean canChange() {
        return objection.isEmpty() && (copy.isEmpty() || hasOwnCopy());
    }

    /** Whether its copy is current and available, and yet can get no other share, as when it is no longer selected. */
    boolean isFrozen() {
        return is(ExistingCopy.State.CURRENT) && copy.orElseThrow().available() && !canChange();
    }

    boolean canGrow() {
        return canChange() && exclusion.isEmpty();
    }

    /** Whether the cluster can be changed, but its admission or its nodes do not take the present share. */
    boolean isRefused() {
        return canChange() && evaluate().onAnyNodes().isEmpty();
    }

    boolean grows() {
        return replicas.keySet().stream().anyMatch(runnable -> get(runnable) > previous(runnable));
    }

    boolean shrinks() {
        return replicas.keySet().stream().anyMatch(runnable -> get(runnable) < previous(runnable));
    }

    /** How many of the cluster's present replicas are ready, and stay ready unless its share shrinks. */
    int serving(String runnable) {
        return previous(runnable) - idle.getOrDefault(runnable, 0);
    }

    /** How many ready replicas the new share gives up. */
    int loss(String runnable) {
        return Math.max(0, serving(runnable) - get(runnable));
    }

    /** Evaluates the new share, raised so that it gives up no ready replica. */
    ClusterEvaluation evaluateWithoutLoss() {
        Map<String, Integer> raised = new HashMap<>(replicas);
        raised.replaceAll((runnable, count) -> count + loss(runnable));
        return evaluate(raised);
    }

    /** A new revision may have larger pods. The cluster keeps as many of its present replicas as still fit. */
    void keepWhatFits() {
        if (is(ExistingCopy.State.OUTDATED) && isRefused()) {
            Map<String, Integer> kept = new TreeMap<>(replicas);
            replicas.replaceAll((runnable, count) -> 0);
            kept.forEach((runnable, count) -> set(runnable, maxFitting(runnable, count, true)));
        }
    }

    /**
     * The most replicas that fit beside the other runnables' shares, between the present number and {@code wanted}. A
     * failed fit says how many pods were left over, so two more fits usually confirm the answer without a binary
     * search.
     *
     * @param scalable whether to count the nodes that the autoscaler can add
     */
    int maxFitting(String runnable, int wanted, boolean scalable) {
        int fitting = get(runnable);
        int most = wanted;
        int tried = wanted;
        for (int round = 0; fitting < most; round++) {
            int shortfall = shortfall(runnable, tried, scalable);
            fitting = shortfall == 0 ? tried : fitting;
            most = shortfall == 0 ? most : tried - 1;
            boolean guess = round < GUESSES && shortfall >= 0;
            tried = guess ? Math.max(fitting + 1, tried - shortfall) : (fitting + most + 1) / 2;
        }
        return fitting;
    }

    /** Whether the present shares of all runnables fit. */
    boolean fits(boolean scalable) {
        return cycle.probe(probe("", 0), () -> evaluate().shortfall("", scalable)) == 0;
    }

    /** Returns an action that restores the replicas and {@link #lastGrown} to their present values. */
    Runnable savepoint() {
        Map<String, Integer> before = Map.copyOf(replicas);
        long lastGrownBefore = lastGrown;
        return () -> {
            replicas.putAll(before);
            lastGrown = lastGrownBefore;
        };
    }

    private int shortfall(String runnable, int count, boolean scalable) {
        return cycle.probe(
                probe(runnable, count), () -> evaluateWith(runnable, count).shortfall(runnable, scalable));
    }

    private CycleState.ProbeKey probe(String runnable, int count) {
        return new CycleState.ProbeKey(workload.revision(), cluster.name(), probes++, runnable, count);
    }

    ClusterEvaluation evaluate() {
        return evaluate(replicas);
    }

    /** Why the cluster takes no further replica of the runnable. */
    Rejection whyNoMore(String runnable) {
        return exclusion
                .or(() -> objection)
                .or(() ->
                        canChange() ? evaluateWith(runnable, get(runnable) + 1).nodeRejection() : Optional.empty())
                .orElse(Rejection.NOT_ASKED);
    }

    /** Why the cluster's copy cannot be updated or shrunk; {@link Rejection#NOT_ASKED} if nothing prevents that. */
    Rejection whyNotUpdated() {
        if (isFrozen() && shrinks()) {
            return objection.orElseThrow();
        }
        return is(ExistingCopy.State.OUTDATED)
                        && !isEmpty()
                        && evaluate().onAnyNodes().isEmpty()
                ? evaluate().rejection()
                : Rejection.NOT_ASKED;
    }

    private int previous(String runnable) {
        return previous.getOrDefault(runnable, 0);
    }

    private ClusterEvaluation evaluateWith(String runnable, int count) {
        Map<String, Integer> tried = new HashMap<>(replicas);
        tried.put(runnable, count);
        return evaluate(tried);
    }

    private ClusterEvaluation evaluate(Map<String, Integer> shares) {
        return new ClusterEvaluation(workload, ServicePeers.NONE, cluster, overrides.withReplicas(shares), cycle);
    }
}
