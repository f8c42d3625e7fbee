package dev.federation.server.scheduling;

import dev.federation.server.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.scheduling.fit.Fit;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.model.Reason;
import java.util.ArrayList;
import java.util.List;

/**
 * Why one cluster cannot take a request.
 *
 * @param pod which pod found no node; empty if there is only one, or if no node was looked at
 */
public record Rejection(Cause cause, String pod, List<Reason> reasons) {
    /** What would have to change. In the order in which a summary tells of them. */
    public enum Cause {
        NODES,
        NAMES,
        CLUSTER,
        SELECTOR
    }

    static Rejection of(Reason objection) {
        Cause cause = Cause.CLUSTER;
        if (objection.filter().equals(ClusterFilters.CONFLICT)) {
            cause = Cause.NAMES;
        } else if (objection.filter().equals(ClusterFilters.SELECTOR)) {
            cause = Cause.SELECTOR;
        }
        return new Rejection(cause, "", List.of(objection));
    }

    static Rejection of(Fit.Misfit misfit, Request request) {
        List<String> pod = new ArrayList<>();
        if (misfit.pods().replicas() > 1) {
            pod.add("pod " + (misfit.seated() + 1) + " of " + misfit.pods().replicas());
        }
        if (request.podSets().size() > 1) {
            pod.add(misfit.pods().ref().toString());
        }
        return new Rejection(Cause.NODES, String.join(" of ", pod), misfit.reasons());
    }
}
