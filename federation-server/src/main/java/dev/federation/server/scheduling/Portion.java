package dev.federation.server.scheduling;

import dev.federation.api.rest.Reason;
import dev.federation.server.scheduling.affinity.Peers;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Copy;
import dev.federation.server.scheduling.fleet.Cut;
import dev.federation.server.scheduling.fleet.Ticket;
import dev.federation.server.scheduling.strategy.Strategies;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** One cluster's part in a {@link Division}, while that is worked out. Runnables are given by their ids. */
final class Portion {
    final Cluster cluster;
    final int tier;
    final Optional<Copy> copy;

    /** Who was last given a replica comes last in a tie. */
    long turn;

    private final Ticket ticket;
    private final List<Integer> overrides;
    private final Map<String, Integer> had = new HashMap<>();
    private final Map<String, Integer> replicas = new HashMap<>();

    /** Why it cannot be sent anything now. */
    private final Optional<Rejection> objection;

    /** Why it gets no more replicas than it has. */
    private final Optional<Rejection> exclusion;

    Portion(Ticket ticket, Cluster cluster, List<String> runnables, long turn) {
        this.ticket = ticket;
        this.cluster = cluster;
        this.turn = turn;
        tier = Strategies.tier(ticket.request(), cluster);
        copy = ticket.copyIn(cluster);
        overrides = ticket.cutFor(cluster).overrides();
        for (String runnable : runnables) {
            had.put(
                    runnable,
                    copy.map(there -> there.replicas().getOrDefault(runnable, 0))
                            .orElse(0));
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

    boolean is(Copy.State state) {
        return copy.filter(there -> there.state() == state).isPresent();
    }

    /** Whether it has a copy that the revision may update or displace. */
    boolean hasOwnCopy() {
        return is(Copy.State.CURRENT) || is(Copy.State.OUTDATED);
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
        return had(runnable)
                - copy.map(there -> there.idle().getOrDefault(runnable, 0)).orElse(0);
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
        if (is(Copy.State.OUTDATED) && canChange() && trial().onAnyNodes().isEmpty()) {
            Map<String, Integer> kept = new TreeMap<>(replicas);
            replicas.replaceAll((runnable, count) -> 0);
            kept.forEach((runnable, count) -> set(runnable, most(runnable, count, Trial::onAnyNodes)));
        }
    }

    /** How many fit beside the other runnables' shares: between the present number and the wanted one. */
    int most(String runnable, int wanted, Function<Trial, Optional<Decision.Chosen>> nodes) {
        int fitting = get(runnable);
        int most = wanted;
        for (int tried = wanted; fitting < most; tried = (fitting + most + 1) / 2) {
            if (nodes.apply(trialWith(runnable, tried)).isPresent()) {
                fitting = tried;
            } else {
                most = tried - 1;
            }
        }
        return fitting;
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
        return is(Copy.State.OUTDATED) && !isEmpty() && trial().onAnyNodes().isEmpty()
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
        return new Trial(ticket, Peers.NONE, cluster, new Cut(overrides, shares));
    }
}
