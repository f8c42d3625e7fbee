package dev.federation.server.core.scheduling.explain;

import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.Explanation;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Effort;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.Trial;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.admission.ResourceQuota;
import dev.federation.server.core.scheduling.affinity.Peers;
import dev.federation.server.core.scheduling.affinity.Pinning;
import dev.federation.server.core.scheduling.claims.ClaimSites;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.ClusterOverrides;
import dev.federation.server.core.scheduling.fleet.PlacementRequest;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A question about one bundle, put to one cluster after another so that no step takes long. It is immutable. */
public final class Inquiry {
    private final QueuedWorkload ticket;
    private final Map<String, ClusterOverrides> planned = new HashMap<>();
    /** Set if some replicas of a divided bundle have no cluster. */
    private final Decision.@Nullable Nowhere lacking;

    private final Peers peers;
    private final Peers peersWithOffline;

    /**
     * One cluster's answer.
     *
     * @param rejection why a submission would not go there; null if it could
     */
    public record Answer(
            Explanation.Verdict verdict, @Nullable Rejection rejection) {}

    /** The decision is what would become of it now. */
    public Inquiry(QueuedWorkload ticket, Decision decision, Collection<Cluster> fleet) {
        this.ticket = ClaimSites.follow(ticket, fleet);
        decision.chosen().forEach(one -> planned.put(one.cluster().name(), one.cut()));
        this.lacking = decision instanceof Decision.Nowhere nowhere && nowhere.shortfall() != null ? nowhere : null;
        this.peers = Peers.of(ticket, fleet, false);
        this.peersWithOffline = Peers.of(ticket, fleet, true);
    }

    /**
     * An {@code Offline} cluster is judged as if it were ready.
     *
     * @param listNodes whether to name the nodes that fit the first pod
     * @param unchecked what cannot be judged in any cluster
     */
    public Answer ask(Cluster cluster, boolean listNodes, List<String> unchecked, Effort effort) {
        boolean offline = cluster.state() == ClusterState.OFFLINE;
        Peers known = offline ? peersWithOffline : peers;
        Trial trial = new Trial(ticket, known, cluster, cutFor(cluster), effort);
        PlacementRequest request = trial.request();
        Optional<Rejection> asItIs = trial.objection();
        Optional<Rejection> objection =
                offline ? ClusterFilters.firstObjectionIfReady(request, cluster).map(Rejection::of) : asItIs;
        Optional<Rejection> rejection = objection
                .or(() -> offline ? Optional.empty() : whyNoMore(cluster))
                .or(trial::misfit);
        Optional<NodeFilters> firstPod = objection.isPresent() ? Optional.empty() : firstPod(request, known, cluster);
        ClusterModel model = cluster.ledger().model();
        List<String> open = new ArrayList<>(unchecked);
        open.addAll(Unchecked.in(request, model.catalog()));
        if (rejection.isEmpty() && !trial.fitsRealNodes()) {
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
    private ClusterOverrides cutFor(Cluster cluster) {
        ClusterOverrides cut = ticket.cutFor(cluster);
        if (ticket.spread() == Spread.DIVIDED) {
            cut = cut.withReplicas(ticket.request().podSets().stream()
                    .collect(Collectors.toMap(pods -> pods.ref().id(), pods -> Math.min(1, pods.replicas()))));
        }
        return planned.getOrDefault(cluster.name(), cut);
    }

    /** One replica may well fit there, and it is for the lack of a further one that the bundle waits. */
    private Optional<Rejection> whyNoMore(Cluster cluster) {
        return Optional.ofNullable(lacking)
                .map(nowhere -> nowhere.rejections().get(cluster.name()))
                .filter(rejection -> !rejection.reasons().isEmpty());
    }

    private @Nullable Integer share(Cluster cluster) {
        if (lacking != null) {
            return lacking.shares().getOrDefault(cluster.name(), 0);
        }
        return ticket.spread() == Spread.DIVIDED
                ? planned.getOrDefault(cluster.name(), ClusterOverrides.WHOLE).replicas().values().stream()
                        .reduce(0, Integer::sum)
                : null;
    }

    /** Empty if the bundle has no pod, or the API server would refuse its first. */
    private static Optional<NodeFilters> firstPod(PlacementRequest request, Peers known, Cluster cluster) {
        ClusterModel model = cluster.ledger().settle();
        return new Pinning(request, known, cluster)
                .byPeers().stream()
                        .findFirst()
                        .map(pods -> Admission.admit(pods.template(), model.catalog()))
                        .filter(pod -> Admission.objection(pod, model.catalog()).isEmpty())
                        .filter(pod -> request.isUpdate() || ResourceQuota.admitsAlone(pod.template(), model.catalog()))
                        .map(pod -> new NodeFilters(pod, model));
    }
}
