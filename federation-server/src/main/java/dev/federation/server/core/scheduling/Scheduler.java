package dev.federation.server.core.scheduling;

import dev.federation.api.facts.PodFact;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.affinity.ServicePeers;
import dev.federation.server.core.scheduling.claims.ClaimLocator;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.KeptRoom;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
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
                    Stream.of(ClusterFit.KEPT_ROOM, ClusterEvaluation.SCALABLE_NODES, DividedPlanner.WEIGHT))
            .flatMap(Function.identity())
            .toList();

    /** After this many misses, probably no cluster fits, and reasons are gathered on the way instead of afterwards. */
    private static final int MISSES_BEFORE_EXPLAINING = 4;

    private Scheduler() {}

    /** For a bundle that keeps together. It stops at the first cluster that fits, and says nothing of the others. */
    public static Optional<Decision.Chosen> choose(QueuedWorkload ticket, Collection<Cluster> fleet, CycleState cycle) {
        List<Cluster> clusters = fleet.stream().filter(ticket::mayGoTo).toList();
        return search(ClaimLocator.follow(ticket, fleet), ServicePeers.of(ticket, fleet, false), clusters, false, cycle)
                .chosen()
                .stream()
                .findFirst();
    }

    /** The same, but it passes over a cluster that fits and is not acceptable. */
    public static Optional<Decision.Chosen> choose(
            QueuedWorkload ticket, Collection<Cluster> fleet, Predicate<Decision.Chosen> acceptable, CycleState cycle) {
        QueuedWorkload following = ClaimLocator.follow(ticket, fleet);
        ServicePeers peers = ServicePeers.of(ticket, fleet, false);
        return Strategies.rank(
                        ticket.request(), fleet.stream().filter(ticket::mayGoTo).toList())
                .stream()
                .flatMap(cluster -> evaluate(following, peers, cluster, cycle).onAnyNodes().stream())
                .filter(acceptable)
                .findFirst();
    }

    /**
     * If no cluster fits, all their nodes are visited, to say why.
     *
     * @param untried those not already known to reject the ticket
     */
    public static Decision decide(
            QueuedWorkload ticket, Collection<Cluster> fleet, Predicate<Cluster> untried, CycleState cycle) {
        return switch (ticket.spread()) {
            case TOGETHER -> together(ClaimLocator.follow(ticket, fleet), fleet, untried, cycle);
            case DUPLICATED -> DuplicatedPlanner.next(ClaimLocator.follow(ticket, fleet), fleet, untried, cycle);
            case DIVIDED -> new DividedPlanner(ClaimLocator.follow(ticket, fleet), fleet, cycle).next();
        };
    }

    /** The nodes to keep for the first of the tickets that would fit the cluster without these runnables' pods. */
    public static Optional<KeptRoom> roomToKeep(
            List<QueuedWorkload> tickets, Cluster cluster, Set<PodFact.Owner> ending, Collection<Cluster> fleet) {
        // An update is credited room of its own, and a divided bundle has no one cluster to wait for.
        List<ClusterEvaluation> trials = tickets.stream()
                .filter(ticket -> ticket.spread() != Spread.DIVIDED
                        && ticket.copyIn(cluster).isEmpty())
                .map(ticket -> evaluate(
                        ClaimLocator.follow(ticket, fleet),
                        ServicePeers.of(ticket, fleet, false),
                        cluster,
                        new CycleState()))
                .toList();
        return cluster.ledger()
                .without(
                        ending,
                        emptier -> trials.stream()
                                .map(ClusterEvaluation::onRealNodes)
                                .flatMap(Optional::stream)
                                .findFirst()
                                .map(chosen -> new KeptRoom(chosen.request(), usableNodes(chosen, emptier))));
    }

    private static Set<String> usableNodes(Decision.Chosen chosen, ClusterModel model) {
        Stream<String> fitting = chosen.request().podSets().stream()
                .flatMapToInt(
                        pods -> new NodeFilters(Admission.admit(pods.template(), model.objects()), model).allFits())
                .mapToObj(slot -> model.nodes().node(slot).name());
        return Stream.concat(chosen.fit().allNodes(), fitting).collect(Collectors.toSet());
    }

    private static Decision together(
            QueuedWorkload ticket, Collection<Cluster> fleet, Predicate<Cluster> untried, CycleState cycle) {
        List<Cluster> clusters =
                fleet.stream().filter(untried).filter(ticket::mayGoTo).toList();
        return clusters.isEmpty()
                ? new Decision.Unschedulable(Map.of(), null)
                : search(ticket, ServicePeers.of(ticket, fleet, false), clusters, true, cycle);
    }

    /** Real room in any cluster comes before nodes that have yet to be added. */
    private static Decision search(
            QueuedWorkload ticket, ServicePeers peers, List<Cluster> clusters, boolean explain, CycleState cycle) {
        Map<String, ClusterEvaluation> missed = new LinkedHashMap<>();
        for (Cluster cluster : Strategies.rank(ticket.request(), clusters)) {
            ClusterEvaluation evaluation = evaluate(ticket, peers, cluster, cycle);
            Optional<Decision.Chosen> chosen = explain && missed.size() >= MISSES_BEFORE_EXPLAINING
                    ? evaluation.onRealNodesOrWhyNot()
                    : evaluation.onRealNodes();
            if (chosen.isPresent()) {
                return chosen.get();
            }
            missed.put(cluster.name(), evaluation);
        }
        for (ClusterEvaluation evaluation : missed.values()) {
            Optional<Decision.Chosen> chosen = evaluation.onScalableNodes();
            if (chosen.isPresent()) {
                return chosen.get();
            }
        }
        Map<String, Rejection> rejections = new HashMap<>();
        if (explain) {
            missed.forEach((cluster, evaluation) -> rejections.put(cluster, evaluation.rejection()));
        }
        return new Decision.Unschedulable(rejections, null);
    }

    private static ClusterEvaluation evaluate(
            QueuedWorkload ticket, ServicePeers peers, Cluster cluster, CycleState cycle) {
        return new ClusterEvaluation(ticket, peers, cluster, ticket.cutFor(cluster), cycle);
    }
}
