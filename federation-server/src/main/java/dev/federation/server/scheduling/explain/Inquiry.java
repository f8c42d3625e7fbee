package dev.federation.server.scheduling.explain;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.Explanation;
import dev.federation.server.scheduling.ClusterFit;
import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.admission.Admission;
import dev.federation.server.scheduling.admission.ResourceQuota;
import dev.federation.server.scheduling.affinity.Peers;
import dev.federation.server.scheduling.affinity.Pinning;
import dev.federation.server.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.nodefilter.NodeFilters;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A question about one bundle, put to one cluster after another so that no step takes long. It is immutable. */
public final class Inquiry {
    private final Request request;
    private final Peers peers;
    private final Peers peersWithOffline;

    /**
     * One cluster's answer.
     *
     * @param rejection why a submission would not go there; null if it could
     */
    public record Answer(
            Explanation.Verdict verdict, @Nullable Rejection rejection) {}

    public Inquiry(Request request, Collection<Cluster> fleet) {
        this.request = request;
        this.peers = Peers.of(request, fleet, false);
        this.peersWithOffline = Peers.of(request, fleet, true);
    }

    /**
     * An {@code Offline} cluster is judged as if it were ready.
     *
     * @param listNodes whether to name the nodes that fit the first pod
     * @param unchecked what cannot be judged in any cluster
     */
    public Answer ask(Cluster cluster, boolean listNodes, List<String> unchecked) {
        boolean offline = cluster.state() == ClusterState.OFFLINE;
        Optional<Rejection> asItIs =
                ClusterFilters.firstObjection(request, cluster).map(Rejection::of);
        Optional<Rejection> objection =
                offline ? ClusterFilters.firstObjectionIfReady(request, cluster).map(Rejection::of) : asItIs;
        Peers known = offline ? peersWithOffline : peers;
        Optional<Rejection> rejection =
                objection.or(() -> Rejection.of(ClusterFit.of(request, known, cluster, true), request));
        Optional<NodeFilters> firstPod = objection.isPresent() ? Optional.empty() : firstPod(known, cluster);
        ClusterModel model = cluster.ledger().model();
        Explanation.Verdict verdict = new Explanation.Verdict(
                cluster.name(),
                cluster.state(),
                rejection.isEmpty(),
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
                Stream.concat(unchecked.stream(), Unchecked.in(request, model.catalog()).stream())
                        .toList());
        return new Answer(verdict, asItIs.or(() -> rejection).orElse(null));
    }

    /** Empty if the bundle has no pod, or the API server would refuse its first. */
    private Optional<NodeFilters> firstPod(Peers known, Cluster cluster) {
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
