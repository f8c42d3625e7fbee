package dev.federation.server.core.scheduling.explain;

import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.Explanation;
import dev.federation.server.core.scheduling.ClusterEvaluation;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.admission.ResourceQuota;
import dev.federation.server.core.scheduling.affinity.ServicePeers;
import dev.federation.server.core.scheduling.affinity.ServicePinning;
import dev.federation.server.core.scheduling.claims.ClaimLocator;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Explains whether one bundle fits, one cluster per call so that no call takes long. It is immutable. */
public final class Explainer {
    private final QueuedWorkload workload;
    private final Map<String, ClusterOverrides> planned = new HashMap<>();
    /** Set if some replicas of a divided bundle have no cluster. */
    private final Decision.@Nullable Unschedulable lacking;

    private final ServicePeers peers;
    private final ServicePeers peersWithOffline;

    /**
     * One cluster's answer.
     *
     * @param rejection why a submission would not go there; null if it could
     */
    public record Answer(
            Explanation.Verdict verdict, @Nullable Rejection rejection) {}

    /** {@code decision} is what the scheduler would decide for the workload now. */
    public Explainer(QueuedWorkload workload, Decision decision, Collection<Cluster> fleet) {
        this.workload = ClaimLocator.follow(workload, fleet);
        decision.chosen().forEach(one -> planned.put(one.cluster().name(), one.overrides()));
        this.lacking = decision instanceof Decision.Unschedulable unschedulable && unschedulable.shortfall() != null
                ? unschedulable
                : null;
        this.peers = ServicePeers.of(workload, fleet, false);
        this.peersWithOffline = ServicePeers.of(workload, fleet, true);
    }

    /**
     * An {@code Offline} cluster is judged as if it were ready.
     *
     * @param listNodes whether to name the nodes that fit the first pod
     * @param unchecked notes on what the server cannot check in any cluster
     */
    public Answer ask(Cluster cluster, boolean listNodes, List<String> unchecked, CycleState cycle) {
        boolean offline = cluster.state() == ClusterState.OFFLINE;
        ServicePeers known = offline ? peersWithOffline : peers;
        ClusterEvaluation evaluation = new ClusterEvaluation(workload, known, cluster, overridesFor(cluster), cycle);
        PlacementRequest request = evaluation.request();
        Optional<Rejection> asItIs = evaluation.objection();
        Optional<Rejection> objection =
                offline ? ClusterFilters.firstObjectionIfReady(request, cluster).map(Rejection::of) : asItIs;
        Optional<Rejection> rejection = objection
                .or(() -> offline ? Optional.empty() : whyNoMore(cluster))
                .or(evaluation::nodeRejection);
        Optional<NodeFilters> firstPod = objection.isPresent() ? Optional.empty() : firstPod(request, known, cluster);
        ClusterModel model = cluster.ledger().model();
        List<String> open = new ArrayList<>(unchecked);
        open.addAll(UncheckedRules.in(request, model.objects()));
        if (rejection.isEmpty() && !evaluation.fitsRealNodes()) {
            open.add("scalableNodes: it fits only on nodes that the cluster's autoscaler has yet to add");
        }
        Explanation.Verdict verdict = new Explanation.Verdict(
                cluster.name(),
                cluster.state(),
                rejection.isEmpty(),
                share(cluster),
                listNodes
                        ? firstPod.map(filters -> filters.allFits()
                                        .mapToObj(
                                                slot -> model.nodes().node(slot).name())
                                        .sorted()
                                        .toList())
                                .orElse(List.of())
                        : null,
                rejection.map(Rejection::pod).filter(pod -> !pod.isEmpty()).orElse(null),
                rejection.map(Rejection::reasons).orElse(List.of()),
                rejection.isPresent()
                        ? null
                        : firstPod.map(NodeFilters::explain).orElse(List.of()),
                open);
        return new Answer(verdict, asItIs.or(() -> rejection).orElse(null));
    }

    /** A cluster that would get no share of a divided bundle is asked about one replica of each runnable. */
    private ClusterOverrides overridesFor(Cluster cluster) {
        ClusterOverrides overrides = workload.overridesFor(cluster);
        if (workload.spread() == Spread.DIVIDED) {
            overrides = overrides.withReplicas(workload.request().podSets().stream()
                    .collect(Collectors.toMap(pods -> pods.id(), pods -> Math.min(1, pods.replicas()))));
        }
        return planned.getOrDefault(cluster.name(), overrides);
    }

    /** For a divided bundle that lacks room: why the cluster takes no more replicas, even though one may fit. */
    private Optional<Rejection> whyNoMore(Cluster cluster) {
        return Optional.ofNullable(lacking)
                .map(unschedulable -> unschedulable.rejections().get(cluster.name()))
                .filter(rejection -> !rejection.reasons().isEmpty());
    }

    private @Nullable Integer share(Cluster cluster) {
        if (lacking != null) {
            return lacking.shares().getOrDefault(cluster.name(), 0);
        }
        return workload.spread() == Spread.DIVIDED
                ? planned.getOrDefault(cluster.name(), ClusterOverrides.WHOLE).replicas().values().stream()
                        .reduce(0, Integer::sum)
                : null;
    }

    /** The node filters for the bundle's first pod. Empty if there is no pod, or the API server would refuse it. */
    private static Optional<NodeFilters> firstPod(PlacementRequest request, ServicePeers known, Cluster cluster) {
        ClusterModel model = cluster.ledger().settle();
        return new ServicePinning(request, known, cluster)
                .byPeers().stream()
                        .findFirst()
                        .map(pods -> Admission.admit(pods.template(), model.objects()))
                        .filter(pod -> Admission.objection(pod, model.objects()).isEmpty())
                        .filter(pod -> request.isUpdate() || ResourceQuota.admitsAlone(pod.template(), model.objects()))
                        .map(pod -> new NodeFilters(pod, model));
    }
}
