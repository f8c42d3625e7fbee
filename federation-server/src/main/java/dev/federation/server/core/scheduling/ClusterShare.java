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

/** One cluster's part in a {@link DividedPlanner}, while that is worked out. Runnables are given by their ids. */
final class ClusterShare {
    private static final int GUESSES = 2;

    final Cluster cluster;
    final int tier;
    final Optional<ExistingCopy> copy;

    /** Who was last given a replica comes last in a tie. */
    long lastGrown;

    private final QueuedWorkload ticket;
    private final ClusterOverrides cut;
    private final CycleState cycle;
    private final Map<String, Integer> previous = new HashMap<>();
    private final Map<String, Integer> idle = new HashMap<>();
    private final Map<String, Integer> replicas = new HashMap<>();

    /** Why it cannot be sent anything now. */
    private final Optional<Rejection> objection;

    /** Why it gets no more replicas than it has. */
    private final Optional<Rejection> exclusion;

    private int probes;

    ClusterShare(QueuedWorkload ticket, Cluster cluster, List<String> runnables, long lastGrown, CycleState cycle) {
        this.cycle = cycle;
        this.ticket = ticket;
        this.cluster = cluster;
        this.lastGrown = lastGrown;
        tier = Strategies.tier(ticket.request(), cluster);
        copy = ticket.copyIn(cluster);
        cut = ticket.cutFor(cluster);
        Map<String, Integer> ordered = copy.map(ExistingCopy::replicas).orElse(Map.of());
        Map<String, Integer> notReady = copy.map(ExistingCopy::idle).orElse(Map.of());
        Iterator<String> dropped = ordered.keySet().stream()
                .filter(runnable -> !runnables.contains(runnable))
                .sorted()
                .iterator();
        for (String runnable : runnables) {
            // A renamed Deployment takes over its predecessor's share, which then shrinks no sooner than any other.
            String predecessor = ordered.containsKey(runnable) || !dropped.hasNext() ? runnable : dropped.next();
            previous.put(runnable, ordered.getOrDefault(predecessor, 0));
            idle.put(runnable, notReady.getOrDefault(predecessor, 0));
            replicas.put(runnable, MultiClusterRules.isDeselected(ticket, cluster) ? 0 : previous(runnable));
        }
        objection = evaluate(replicas).objection();
        exclusion = MultiClusterRules.exclusion(ticket, cluster)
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

    /** Whether it has a copy that the revision may update or displace. */
    boolean hasOwnCopy() {
        return is(ExistingCopy.State.CURRENT) || is(ExistingCopy.State.OUTDATED);
    }

    boolean canChange() {
        return objection.isEmpty() && (copy.isEmpty() || hasOwnCopy());
    }

    boolean canGrow() {
        return canChange() && exclusion.isEmpty();
    }

    boolean grows() {
        return replicas.keySet().stream().anyMatch(runnable -> get(runnable) > previous(runnable));
    }

    boolean shrinks() {
        return replicas.keySet().stream().anyMatch(runnable -> get(runnable) < previous(runnable));
    }

    /** How many of the replicas that it has are ready, and stay so unless it shrinks. */
    int serving(String runnable) {
        return previous(runnable) - idle.getOrDefault(runnable, 0);
    }

    /** How many of those its new share gives up. */
    int loss(String runnable) {
        return Math.max(0, serving(runnable) - get(runnable));
    }

    /** Its new share, raised so that it gives up none of those. */
    ClusterEvaluation evaluateWithoutLoss() {
        Map<String, Integer> raised = new HashMap<>(replicas);
        raised.replaceAll((runnable, count) -> count + loss(runnable));
        return evaluate(raised);
    }

    /** A new revision may have larger pods. It keeps as many of the replicas that it has as still fit. */
    void keepWhatFits() {
        if (is(ExistingCopy.State.OUTDATED)
                && canChange()
                && evaluate().onAnyNodes().isEmpty()) {
            Map<String, Integer> kept = new TreeMap<>(replicas);
            replicas.replaceAll((runnable, count) -> 0);
            kept.forEach((runnable, count) -> set(runnable, maxFitting(runnable, count, true)));
        }
    }

    /**
     * How many fit beside the other runnables' shares: between the present number and the wanted one. A misfit tells
     * how many pods were left over, so as a rule it takes two more fits to confirm the answer, and no search.
     *
     * @param scalable whether nodes count that have yet to be added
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

    /** Whether its present shares fit. */
    boolean fits(boolean scalable) {
        return cycle.probe(probe("", 0), () -> evaluate().shortfall("", scalable)) == 0;
    }

    /** Returns what puts its shares and its turn back to what they are now. */
    Runnable savepoint() {
        Map<String, Integer> before = Map.copyOf(replicas);
        long turnBefore = lastGrown;
        return () -> {
            replicas.putAll(before);
            lastGrown = turnBefore;
        };
    }

    private int shortfall(String runnable, int count, boolean scalable) {
        return cycle.probe(
                probe(runnable, count), () -> evaluateWith(runnable, count).shortfall(runnable, scalable));
    }

    private CycleState.ProbeKey probe(String runnable, int count) {
        return new CycleState.ProbeKey(ticket.revision(), cluster.name(), probes++, runnable, count);
    }

    ClusterEvaluation evaluate() {
        return evaluate(replicas);
    }

    /** Why it takes no further replica of the runnable. */
    Rejection whyNoMore(String runnable) {
        return exclusion
                .or(() -> objection)
                .or(() ->
                        canChange() ? evaluateWith(runnable, get(runnable) + 1).nodeRejection() : Optional.empty())
                .orElse(Rejection.NOT_ASKED);
    }

    /** Why it does not get the revision, if it should. */
    Rejection whyNotUpdated() {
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
        return new ClusterEvaluation(ticket, ServicePeers.NONE, cluster, cut.withReplicas(shares), cycle);
    }
}
