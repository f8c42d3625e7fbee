package dev.federation.server.core.scheduling;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.QuotaFact;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.admission.ResourceQuota;
import dev.federation.server.core.scheduling.affinity.Peers;
import dev.federation.server.core.scheduling.affinity.Pinning;
import dev.federation.server.core.scheduling.fit.BundleFit;
import dev.federation.server.core.scheduling.fit.Fit;
import dev.federation.server.core.scheduling.fit.Ledger;
import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.KeptRoom;
import dev.federation.server.core.scheduling.fleet.PlacementRequest;
import dev.federation.server.core.scheduling.model.Catalog;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Tries a request in one cluster: admission, then nodes. Placing, explaining and the extender all come through here.
 */
public final class ClusterFit {
    static final String KEPT_ROOM = "KeptRoom";

    private static final Fit KEPT =
            new Fit.Refused(null, new Reason(KEPT_ROOM, "Its room is kept for larger work that has waited long", 0));

    private ClusterFit() {}

    /** With {@code explain}, a misfit has reasons, at the cost of a visit to every node. */
    public static Fit of(PlacementRequest request, Peers peers, Cluster cluster, boolean explain) {
        Fit fit = onAllNodes(request, peers, cluster, explain);
        KeptRoom kept = cluster.kept().filter(room -> room.bars(request)).orElse(null);
        if (kept == null || !(fit instanceof Fit.Fits fits) || fits.allNodes().noneMatch(kept.nodes()::contains)) {
            return fit;
        }
        Fit elsewhere = cluster.ledger().besides(kept.nodes(), () -> onAllNodes(request, peers, cluster, false));
        return elsewhere instanceof Fit.Fits ? elsewhere : KEPT;
    }

    private static Fit onAllNodes(PlacementRequest request, Peers peers, Cluster cluster, boolean explain) {
        PlacementRequest.Running running = request.running();
        return cluster.ledger()
                .without(
                        running == null ? Set.of() : running.owners(),
                        model -> refusal(request, cluster.ledger())
                                .orElseGet(
                                        () -> onNodes(new Pinning(request, peers, cluster).choices(), model, explain)));
    }

    private static Optional<Fit> refusal(PlacementRequest request, Ledger ledger) {
        Catalog catalog = ledger.model().catalog();
        Optional<Fit> forbidden = OwnerAdmission.refusal(request, catalog);
        if (forbidden.isPresent()) {
            return forbidden;
        }
        List<ResourceQuota.Pods> wanted = new ArrayList<>();
        for (PodSet pods : request.podSets()) {
            IncomingPod pod = Admission.admit(pods.template(), catalog);
            Optional<Reason> objection = Admission.objection(pod, catalog);
            if (objection.isPresent()) {
                return Optional.of(new Fit.Refused(pods, objection.get()));
            }
            int added = added(request, pods);
            if (added > 0 || !request.isUpdate()) {
                wanted.add(new ResourceQuota.Pods(pod.template(), added));
            }
        }
        List<QuotaFact> quotas = catalog.quotas(request.namespace());
        if (quotas.isEmpty() || wanted.isEmpty()) {
            return Optional.empty();
        }
        List<ResourceQuota.Pods> held = ledger.heldIn(request.namespace()).stream()
                .map(hold -> new ResourceQuota.Pods(hold.pod().template(), hold.missing()))
                .toList();
        return ResourceQuota.objection(quotas, wanted, held).map(reason -> new Fit.Refused(null, reason));
    }

    /** A quota counts the pods that an update replaces, and a rollout gives their share back as it goes. */
    private static int added(PlacementRequest request, PodSet pods) {
        PlacementRequest.Running running = request.running();
        return running == null
                ? pods.replicas()
                : pods.replicas() - running.replicas().getOrDefault(pods.ref().id(), pods.replicas());
    }

    /** If no choice fits, the first says why. */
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
