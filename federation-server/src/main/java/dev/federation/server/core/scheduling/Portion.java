package dev.federation.server.core.scheduling;

import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.affinity.Peers;
import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.ClusterOverrides;
import dev.federation.server.core.scheduling.fleet.ExistingCopy;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
import dev.federation.server.core.scheduling.strategy.Strategies;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One cluster's part in a {@link Division}, while that is worked out. Runnables are given by their ids. */
final class Portion {
    private static final int GUESSES = 2;

    final Cluster cluster;
    final int tier;
    final Optional<ExistingCopy> copy;

    /** Who was last given a replica comes last in a tie. */
    long turn;

    private final QueuedWorkload ticket;
    private final ClusterOverrides cut;
    private final Effort effort;
    private final Map<String, Integer> had = new HashMap<>();
    private final Map<String, Integer> idle = new HashMap<>();
    private final Map<String, Integer> replicas = new HashMap<>();

    /** Why it cannot be sent anything now. */
    private final Optional<Rejection> objection;

    /** Why it gets no more replicas than it has. */
    private final Optional<Rejection> exclusion;

    private int probes;

    Portion(QueuedWorkload ticket, Cluster cluster, List<String> runnables, long turn, Effort effort) {
        this.effort = effort;
        this.ticket = ticket;
        this.cluster = cluster;
        this.turn = turn;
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
            had.put(runnable, ordered.getOrDefault(predecessor, 0));
            idle.put(runnable, notReady.getOrDefault(predecessor, 0));
            replicas.put(runnable, Spreading.isDeselected(ticket, cluster) ? 0 : had(runnable));
        }
        objection = trial(replicas).objection();
        exclusion = Spreading.exclusion(ticket, cluster)
                .or(() -> Optional.of(Rejection.excluded(new Reason(Division.WEIGHT, "Its weight is 0", 0)))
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
        return replicas.keySet().stream().anyMatch(runnable -> get(runnable) > had(runnable));
    }

    boolean shrinks() {
        return replicas.keySet().stream().anyMatch(runnable -> get(runnable) < had(runnable));
    }

    /** How many of the replicas that it has are ready, and stay so unless it shrinks. */
    int serving(String runnable) {
        return had(runnable) - idle.getOrDefault(runnable, 0);
    }

    /** How many of those its new share gives up. */
    int loss(String runnable) {
        return Math.max(0, serving(runnable) - get(runnable));
    }

    /** Its new share, raised so that it gives up none of those. */
    Trial trialWithoutLoss() {
        Map<String, Integer> raised = new HashMap<>(replicas);
        raised.replaceAll((runnable, count) -> count + loss(runnable));
        return trial(raised);
    }

    /** A new revision may have larger pods. It keeps as many of the replicas that it has as still fit. */
    void keepWhatFits() {
        if (is(ExistingCopy.State.OUTDATED)
                && canChange()
                && trial().onAnyNodes().isEmpty()) {
            Map<String, Integer> kept = new TreeMap<>(replicas);
            replicas.replaceAll((runnable, count) -> 0);
            kept.forEach((runnable, count) -> set(runnable, most(runnable, count, true)));
        }
    }

    /**
     * How many fit beside the other runnables' shares: between the present number and the wanted one. A misfit tells
     * how many pods were left over, so as a rule it takes two more fits to confirm the answer, and no search.
     *
     * @param scalable whether nodes count that have yet to be added
     */
    int most(String runnable, int wanted, boolean scalable) {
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
        return effort.probe(probe("", 0), () -> trial().shortfall("", scalable)) == 0;
    }

    /** Returns what puts its shares and its turn back to what they are now. */
    Runnable undo() {
        Map<String, Integer> before = Map.copyOf(replicas);
        long turnBefore = turn;
        return () -> {
            replicas.putAll(before);
            turn = turnBefore;
        };
    }

    private int shortfall(String runnable, int count, boolean scalable) {
        return effort.probe(
                probe(runnable, count), () -> trialWith(runnable, count).shortfall(runnable, scalable));
    }

    private Effort.ProbeKey probe(String runnable, int count) {
        return new Effort.ProbeKey(ticket.revision(), cluster.name(), probes++, runnable, count);
    }

    Trial trial() {
        return trial(replicas);
    }

    /** Why it takes no further replica of the runnable. */
    Rejection whyNoMore(String runnable) {
        return exclusion
                .or(() -> objection)
                .or(() -> canChange() ? trialWith(runnable, get(runnable) + 1).misfit() : Optional.empty())
                .orElse(Rejection.NOT_ASKED);
    }

    /** Why it does not get the revision, if it should. */
    Rejection whyNotUpdated() {
        return is(ExistingCopy.State.OUTDATED)
                        && !isEmpty()
                        && trial().onAnyNodes().isEmpty()
                ? trial().rejection()
                : Rejection.NOT_ASKED;
    }

    private int had(String runnable) {
        return had.getOrDefault(runnable, 0);
    }

    private Trial trialWith(String runnable, int count) {
        Map<String, Integer> tried = new HashMap<>(replicas);
        tried.put(runnable, count);
        return trial(tried);
    }

    private Trial trial(Map<String, Integer> shares) {
        return new Trial(ticket, Peers.NONE, cluster, cut.withReplicas(shares), effort);
    }
}
