package dev.federation.server.core.scheduling;

import dev.federation.api.facts.PodFact;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.affinity.Peers;
import dev.federation.server.core.scheduling.claims.ClaimSites;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.KeptRoom;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.core.scheduling.strategy.Strategies;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses clusters for one ticket. It changes nothing. */
public final class Scheduler {
    /** Every name that a {@link Reason} can give as its filter. */
    public static final List<String> FILTERS = Stream.of(
                    ClusterFilters.names(),
                    Admission.names(),
                    NodeFilters.names(),
                    Stream.of(ClusterFit.KEPT_ROOM, Trial.SCALABLE_NODES, Division.WEIGHT))
            .flatMap(Function.identity())
            .toList();

    /** After this many misses, probably no cluster fits, and reasons are gathered on the way instead of afterwards. */
    private static final int HOPEFUL_TRIALS = 4;

    private Scheduler() {}

    /** For a bundle that keeps together. It stops at the first cluster that fits, and says nothing of the others. */
    public static Optional<Decision.Chosen> choose(QueuedWorkload ticket, Collection<Cluster> fleet, Effort effort) {
        List<Cluster> clusters = fleet.stream().filter(ticket::mayGoTo).toList();
        return search(ClaimSites.follow(ticket, fleet), Peers.of(ticket, fleet, false), clusters, false, effort)
                .chosen()
                .stream()
                .findFirst();
    }

    /** The same, but it passes over a cluster that fits and is not acceptable. */
    public static Optional<Decision.Chosen> choose(
            QueuedWorkload ticket, Collection<Cluster> fleet, Predicate<Decision.Chosen> acceptable, Effort effort) {
        QueuedWorkload following = ClaimSites.follow(ticket, fleet);
        Peers peers = Peers.of(ticket, fleet, false);
        return Strategies.rank(
                        ticket.request(), fleet.stream().filter(ticket::mayGoTo).toList())
                .stream()
                .flatMap(cluster -> trial(following, peers, cluster, effort).onAnyNodes().stream())
                .filter(acceptable)
                .findFirst();
    }

    /**
     * If no cluster fits, all their nodes are visited, to say why.
     *
     * @param untried those not already known to reject the ticket
     */
    public static Decision decide(
            QueuedWorkload ticket, Collection<Cluster> fleet, Predicate<Cluster> untried, Effort effort) {
        return switch (ticket.spread()) {
            case TOGETHER -> together(ClaimSites.follow(ticket, fleet), fleet, untried, effort);
            case DUPLICATED -> Duplication.next(ClaimSites.follow(ticket, fleet), fleet, untried, effort);
            case DIVIDED -> new Division(ClaimSites.follow(ticket, fleet), fleet, effort).next();
        };
    }

    /** The nodes to keep for the first of the tickets that would fit the cluster without these runnables' pods. */
    public static Optional<KeptRoom> roomToKeep(
            List<QueuedWorkload> tickets, Cluster cluster, Set<PodFact.Owner> ending, Collection<Cluster> fleet) {
        // An update is credited room of its own, and a divided bundle has no one cluster to wait for.
        List<Trial> trials = tickets.stream()
                .filter(ticket -> ticket.spread() != Spread.DIVIDED
                        && ticket.copyIn(cluster).isEmpty())
                .map(ticket ->
                        trial(ClaimSites.follow(ticket, fleet), Peers.of(ticket, fleet, false), cluster, new Effort()))
                .toList();
        return cluster.ledger()
                .without(
                        ending,
                        emptier -> trials.stream()
                                .map(Trial::onRealNodes)
                                .flatMap(Optional::stream)
                                .findFirst()
                                .map(chosen -> new KeptRoom(chosen.request(), usableNodes(chosen, emptier))));
    }

    private static Set<String> usableNodes(Decision.Chosen chosen, ClusterModel model) {
        Stream<String> fitting = chosen.request().podSets().stream()
                .flatMapToInt(
                        pods -> new NodeFilters(Admission.admit(pods.template(), model.catalog()), model).allFits())
                .mapToObj(slot -> model.nodes().node(slot).name());
        return Stream.concat(chosen.fit().allNodes(), fitting).collect(Collectors.toSet());
    }

    private static Decision together(
            QueuedWorkload ticket, Collection<Cluster> fleet, Predicate<Cluster> untried, Effort effort) {
        List<Cluster> clusters =
                fleet.stream().filter(untried).filter(ticket::mayGoTo).toList();
        return clusters.isEmpty()
                ? new Decision.Nowhere(Map.of(), null)
                : search(ticket, Peers.of(ticket, fleet, false), clusters, true, effort);
    }

    /** Real room in any cluster comes before nodes that have yet to be added. */
    private static Decision search(
            QueuedWorkload ticket, Peers peers, List<Cluster> clusters, boolean explain, Effort effort) {
        Map<String, Trial> missed = new LinkedHashMap<>();
        for (Cluster cluster : Strategies.rank(ticket.request(), clusters)) {
            Trial trial = trial(ticket, peers, cluster, effort);
            Optional<Decision.Chosen> chosen =
                    explain && missed.size() >= HOPEFUL_TRIALS ? trial.onRealNodesOrWhyNot() : trial.onRealNodes();
            if (chosen.isPresent()) {
                return chosen.get();
            }
            missed.put(cluster.name(), trial);
        }
        for (Trial trial : missed.values()) {
            Optional<Decision.Chosen> chosen = trial.onScalableNodes();
            if (chosen.isPresent()) {
                return chosen.get();
            }
        }
        Map<String, Rejection> rejections = new HashMap<>();
        if (explain) {
            missed.forEach((cluster, trial) -> rejections.put(cluster, trial.rejection()));
        }
        return new Decision.Nowhere(rejections, null);
    }

    private static Trial trial(QueuedWorkload ticket, Peers peers, Cluster cluster, Effort effort) {
        return new Trial(ticket, peers, cluster, ticket.cutFor(cluster), effort);
    }
}
