package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a bundle would go now, and why not elsewhere.
 *
 * @param chosen empty if it would wait
 * @param message why it would wait, as a {@code Pending} workload says it
 * @param warnings about the manifest
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Explanation(
        List<String> chosen, @Nullable String message, List<Verdict> clusters, List<String> warnings) {

    /**
     * One cluster's part.
     *
     * @param replicas its share of a divided bundle. With none, it is judged by one replica of each Deployment
     * @param feasibleNodes the nodes that fit the bundle's first pod; only if they were asked for
     * @param pod which pod found no node, where the bundle has several
     * @param reasons why the bundle does not fit; empty if it does
     * @param excluded where it does fit, why its first pod cannot go on the other nodes
     * @param unchecked what the member has the last word on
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
