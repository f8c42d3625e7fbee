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

/** Chooses clusters for one queued workload. It changes no state. */
public final class Scheduler {
    /** Every name that a {@link Reason} can give as its filter. */
    public static final List<String> FILTERS = Stream.of(
                    ClusterFilters.names(),
                    Admission.names(),
                    NodeFilters.names(),
                    Stream.of(ClusterFit.KEPT_ROOM, ClusterEvaluation.SCALABLE_NODES, DividedPlanner.WEIGHT))
            .flatMap(Function.identity())
            .toList();

    /**
     * After this many clusters have failed, probably none fits. Reasons are then gathered during each fit, which saves
     * a second pass.
     */
    private static final int MISSES_BEFORE_EXPLAINING = 4;

    private Scheduler() {}

    /** Finds the first cluster that fits a bundle which goes to one cluster. It gives no reasons for the others. */
    public static Optional<Decision.Chosen> choose(
            QueuedWorkload workload, Collection<Cluster> fleet, CycleState cycle) {
        List<Cluster> clusters = fleet.stream().filter(workload::mayGoTo).toList();
        return search(
                        ClaimLocator.follow(workload, fleet),
                        ServicePeers.of(workload, fleet, false),
                        clusters,
                        false,
                        cycle)
                .chosen()
                .stream()
                .findFirst();
    }

    /** Finds the first cluster that both fits and is {@code acceptable}. */
    public static Optional<Decision.Chosen> choose(
            QueuedWorkload workload,
            Collection<Cluster> fleet,
            Predicate<Decision.Chosen> acceptable,
            CycleState cycle) {
        QueuedWorkload following = ClaimLocator.follow(workload, fleet);
        ServicePeers peers = ServicePeers.of(workload, fleet, false);
        return Strategies.rank(
                        workload.request(),
                        fleet.stream().filter(workload::mayGoTo).toList())
                .stream()
                .flatMap(cluster -> evaluate(following, peers, cluster, cycle).onAnyNodes().stream())
                .filter(acceptable)
                .findFirst();
    }

    /**
     * Decides for any kind of bundle. If no cluster fits, all nodes are visited to gather the reasons.
     *
     * @param untried accepts the clusters that are not already known to reject the workload
     */
    public static Decision decide(
            QueuedWorkload workload, Collection<Cluster> fleet, Predicate<Cluster> untried, CycleState cycle) {
        return switch (workload.spread()) {
            case TOGETHER -> together(ClaimLocator.follow(workload, fleet), fleet, untried, cycle);
            case DUPLICATED -> DuplicatedPlanner.next(ClaimLocator.follow(workload, fleet), fleet, untried, cycle);
            case DIVIDED -> new DividedPlanner(ClaimLocator.follow(workload, fleet), fleet, cycle).next();
        };
    }

    /** The nodes to keep for the first workload that would fit the cluster once the pods of {@code ending} are gone. */
    public static Optional<KeptRoom> roomToKeep(
            List<QueuedWorkload> workloads, Cluster cluster, Set<PodFact.Owner> ending, Collection<Cluster> fleet) {
        // An update reuses its own room, and a divided bundle does not wait for any single cluster.
        List<ClusterEvaluation> evaluations = workloads.stream()
                .filter(workload -> workload.spread() != Spread.DIVIDED
                        && workload.copyIn(cluster).isEmpty())
                .map(workload -> evaluate(
                        ClaimLocator.follow(workload, fleet),
                        ServicePeers.of(workload, fleet, false),
                        cluster,
                        new CycleState()))
                .toList();
        return cluster.ledger()
                .without(
                        ending,
                        emptier -> evaluations.stream()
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
            QueuedWorkload workload, Collection<Cluster> fleet, Predicate<Cluster> untried, CycleState cycle) {
        List<Cluster> clusters =
                fleet.stream().filter(untried).filter(workload::mayGoTo).toList();
        return clusters.isEmpty()
                ? new Decision.Unschedulable(Map.of(), null)
                : search(workload, ServicePeers.of(workload, fleet, false), clusters, true, cycle);
    }

    /** Existing nodes in any cluster are preferred to nodes that an autoscaler has yet to add. */
    private static Decision search(
            QueuedWorkload workload, ServicePeers peers, List<Cluster> clusters, boolean explain, CycleState cycle) {
        Map<String, ClusterEvaluation> missed = new LinkedHashMap<>();
        for (Cluster cluster : Strategies.rank(workload.request(), clusters)) {
            ClusterEvaluation evaluation = evaluate(workload, peers, cluster, cycle);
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
            QueuedWorkload workload, ServicePeers peers, Cluster cluster, CycleState cycle) {
        return new ClusterEvaluation(workload, peers, cluster, workload.overridesFor(cluster), cycle);
    }
}
