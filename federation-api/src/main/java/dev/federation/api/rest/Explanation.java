package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a bundle would go now, and why not elsewhere.
 *
 * @param chosen the chosen clusters; empty if the workload would wait
 * @param message why the workload would wait, in the words of a {@code Pending} workload
 * @param warnings warnings about the manifest
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Explanation(
        List<String> chosen, @Nullable String message, List<Verdict> clusters, List<String> warnings) {

    /**
     * Whether the bundle fits one cluster.
     *
     * @param replicas the cluster's share of a divided bundle. A cluster without a share is tested with one replica of
     *     each Deployment
     * @param feasibleNodes the nodes that fit the bundle's first pod; only if they were asked for
     * @param pod which pod found no node, if the bundle has several
     * @param reasons why the bundle does not fit; empty if it does
     * @param excluded if the bundle fits, why its first pod cannot go on the other nodes
     * @param unchecked what the server cannot check, so that the member may still refuse the bundle
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Verdict(
            String name,
            ClusterState state,
            boolean fits,
            @Nullable Integer replicas,
            @Nullable List<String> feasibleNodes,
            @Nullable String pod,
            List<Reason> reasons,
            @Nullable List<Reason> excluded,
            List<String> unchecked) {}
}
