package dev.federation.server.core.scheduling;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.QuotaFact;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.admission.ResourceQuota;
import dev.federation.server.core.scheduling.affinity.ServicePeers;
import dev.federation.server.core.scheduling.affinity.ServicePinning;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.KeptRoom;
import dev.federation.server.core.scheduling.fit.BundleFit;
import dev.federation.server.core.scheduling.fit.Fit;
import dev.federation.server.core.scheduling.fit.Ledger;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Tries a request in one cluster: admission, then nodes. Placement, explanations and the extender all use this class.
 */
public final class ClusterFit {
    static final String KEPT_ROOM = "KeptRoom";

    private static final Fit KEPT =
            new Fit.Refused(null, new Reason(KEPT_ROOM, "Its room is kept for larger work that has waited long", 0));

    private ClusterFit() {}

    /** With {@code explain}, a failed fit has reasons, at the cost of a visit to every node. */
    public static Fit of(PlacementRequest request, ServicePeers peers, Cluster cluster, boolean explain) {
        Fit fit = onAllNodes(request, peers, cluster, explain);
        KeptRoom kept = cluster.kept().filter(room -> room.blocks(request)).orElse(null);
        if (kept == null || !(fit instanceof Fit.Fits fits) || fits.allNodes().noneMatch(kept.nodes()::contains)) {
            return fit;
        }
        Fit elsewhere = cluster.ledger().withFullNodes(kept.nodes(), () -> onAllNodes(request, peers, cluster, false));
        return elsewhere instanceof Fit.Fits ? elsewhere : KEPT;
    }

    private static Fit onAllNodes(PlacementRequest request, ServicePeers peers, Cluster cluster, boolean explain) {
        PlacementRequest.Running running = request.running();
        return cluster.ledger()
                .without(
                        running == null ? Set.of() : running.owners(),
                        model -> refusal(request, cluster.ledger())
                                .orElseGet(() -> onNodes(
                                        new ServicePinning(request, peers, cluster).choices(), model, explain)));
    }

    private static Optional<Fit> refusal(PlacementRequest request, Ledger ledger) {
        ClusterObjects objects = ledger.model().objects();
        Optional<Fit> forbidden = OwnerLimitsAdmission.refusal(request, objects);
        if (forbidden.isPresent()) {
            return forbidden;
        }
        List<ResourceQuota.Pods> wanted = new ArrayList<>();
        for (PodSet pods : request.podSets()) {
            IncomingPod pod = Admission.admit(pods.template(), objects);
            Optional<Reason> objection = Admission.objection(pod, objects);
            if (objection.isPresent()) {
                return Optional.of(new Fit.Refused(pods, objection.get()));
            }
            int added = added(request, pods);
            if (added > 0 || !request.isUpdate()) {
                wanted.add(new ResourceQuota.Pods(pod.template(), added));
            }
        }
        List<QuotaFact> quotas = objects.quotas(request.namespace());
        if (quotas.isEmpty() || wanted.isEmpty()) {
            return Optional.empty();
        }
        List<ResourceQuota.Pods> held = ledger.heldIn(request.namespace()).stream()
                .map(hold -> new ResourceQuota.Pods(hold.pod().template(), hold.missing()))
                .toList();
        return ResourceQuota.objection(quotas, wanted, held).map(reason -> new Fit.Refused(null, reason));
    }

    /**
     * The pods that an update adds. A ResourceQuota already counts the pods that the update replaces, and the rollout
     * frees their share as it proceeds.
     */
    private static int added(PlacementRequest request, PodSet pods) {
        PlacementRequest.Running running = request.running();
        return running == null
                ? pods.replicas()
                : pods.replicas() - running.replicas().getOrDefault(pods.id(), pods.replicas());
    }

    /** If no choice fits, the result for the first choice gives the reasons. */
    private static Fit onNodes(List<List<PodSet>> choices, ClusterModel model, boolean explain) {
        Fit first = BundleFit.of(choices.get(0), model, explain);
        return first instanceof Fit.Fits
                ? first
                : choices.stream()
                        .skip(1)
                        .map(choice -> BundleFit.of(choice, model, false))
                        .filter(Fit.Fits.class::isInstance)
                        .findFirst()
                        .orElse(first);
    }
}
