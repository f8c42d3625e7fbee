package dev.federation.server.core.scheduling;

import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.fit.Fit;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Why one cluster cannot take a request.
 *
 * @param pod the pod that the reasons are about; empty if there is only one, or if they are not about a pod
 */
public record Rejection(Cause cause, String pod, List<Reason> reasons) {
    /** For a cluster of which a duplicated or divided bundle needs nothing now. */
    public static final Rejection NOT_ASKED = new Rejection(Cause.NONE, "", List.of());

    /** What would have to change for the cluster to take the request. A summary lists causes in this order. */
    public enum Cause {
        /** Nodes, the room on them, or the cluster's rules for pods. */
        NODES,
        /** As {@link #NODES}, or where other pods are. */
        PEERS,
        NAMES,
        CLUSTER,
        /** Where the bundle's PVCs are, in any cluster. */
        CLAIMS,
        /** The cluster is not among those that the bundle is meant for. */
        SELECTOR,
        NONE
    }

    static Rejection excluded(Reason why) {
        return new Rejection(Cause.SELECTOR, "", List.of(why));
    }

    public static Rejection of(Reason objection) {
        Cause cause = Cause.CLUSTER;
        if (objection.filter().equals(ClusterFilters.CONFLICT)) {
            cause = Cause.NAMES;
        } else if (objection.filter().equals(ClusterFilters.FOLLOW_CLAIMS)) {
            cause = Cause.CLAIMS;
        } else if (objection.filter().equals(ClusterFilters.REQUESTS)) {
            cause = Cause.NODES;
        } else if (ClusterFilters.SELECTORS.contains(objection.filter())) {
            cause = Cause.SELECTOR;
        }
        return new Rejection(cause, "", List.of(objection));
    }

    /**
     * Whether the only objection to the pods, in the clusters that are open to the bundle, is that they lack a resource
     * request which the namespace's quota requires.
     */
    public static boolean areAllForMissingRequests(Collection<Rejection> rejections) {
        List<Reason> ofPods = rejections.stream()
                .filter(rejection -> rejection.cause == Cause.NODES || rejection.cause == Cause.PEERS)
                .flatMap(rejection -> rejection.reasons.stream())
                .toList();
        return !ofPods.isEmpty()
                && ofPods.stream().allMatch(reason -> reason.filter().equals(ClusterFilters.REQUESTS));
    }

    /** Empty if the fit succeeded. */
    public static Optional<Rejection> of(Fit fit, PlacementRequest request) {
        boolean several = request.podSets().size() > 1;
        if (fit instanceof Fit.Refused refused) {
            return Optional.of(new Rejection(
                    Cause.NODES,
                    several && refused.pods() != null ? refused.pods().describe() : "",
                    List.of(refused.reason())));
        }
        if (!(fit instanceof Fit.NoFit noFit)) {
            return Optional.empty();
        }
        List<String> pod = new ArrayList<>();
        if (noFit.pods().replicas() > 1) {
            pod.add("pod " + (noFit.fitted() + 1) + " of " + noFit.pods().replicas());
        }
        if (several) {
            pod.add(noFit.pods().describe());
        }
        return Optional.of(new Rejection(
                request.dependsOnPeers() ? Cause.PEERS : Cause.NODES, String.join(" of ", pod), noFit.reasons()));
    }
}
