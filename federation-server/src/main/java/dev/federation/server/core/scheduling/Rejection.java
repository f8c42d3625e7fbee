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
 * @param pod which pod it is about; empty if there is only one, or if it is about no pod
 */
public record Rejection(Cause cause, String pod, List<Reason> reasons) {
    /** From a cluster of which a bundle that is spread asks nothing now. */
    public static final Rejection NOT_ASKED = new Rejection(Cause.NONE, "", List.of());

    /** What would have to change. In the order in which a summary tells of them. */
    public enum Cause {
        /** Nodes, the room on them, or the cluster's rules for pods. */
        NODES,
        /** The same, or where other pods are. */
        PEERS,
        NAMES,
        CLUSTER,
        /** Where its PVCs are, in any cluster. */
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

    /** Whether all that keeps its pods out of the clusters that are open to it is a request that a quota needs. */
    public static boolean areAllForMissingRequests(Collection<Rejection> rejections) {
        List<Reason> ofPods = rejections.stream()
                .filter(rejection -> rejection.cause == Cause.NODES || rejection.cause == Cause.PEERS)
                .flatMap(rejection -> rejection.reasons.stream())
                .toList();
        return !ofPods.isEmpty()
                && ofPods.stream().allMatch(reason -> reason.filter().equals(ClusterFilters.REQUESTS));
    }

    /** Empty if it fits. */
    public static Optional<Rejection> of(Fit fit, PlacementRequest request) {
        boolean several = request.podSets().size() > 1;
        if (fit instanceof Fit.Refused refused) {
            return Optional.of(new Rejection(
                    Cause.NODES,
                    several && refused.pods() != null ? refused.pods().ref().toString() : "",
                    List.of(refused.reason())));
        }
        if (!(fit instanceof Fit.NoFit misfit)) {
            return Optional.empty();
        }
        List<String> pod = new ArrayList<>();
        if (misfit.pods().replicas() > 1) {
            pod.add("pod " + (misfit.fitted() + 1) + " of " + misfit.pods().replicas());
        }
        if (several) {
            pod.add(misfit.pods().ref().toString());
        }
        return Optional.of(new Rejection(
                request.dependsOnPeers() ? Cause.PEERS : Cause.NODES, String.join(" of ", pod), misfit.reasons()));
    }
}
