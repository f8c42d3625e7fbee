package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Objects in a cluster that this federation created, and that no workload owns.
 *
 * @param unchecked the kinds that the cluster's agent may not list, so that their strays are missing here
 * @param next what to pass as {@code continue} for the next page; null on the last
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Strays(
        List<Stray> items,
        List<String> unchecked,
        @JsonProperty("continue") @Nullable String next) {
    /**
     * One such object.
     *
     * @param uid names it in a request to delete it
     * @param workloadId its label {@code federation.dev/workload}
     * @param attempt its label {@code federation.dev/attempt}
     */
    public record Stray(
            String namespace,
            String apiVersion,
            String kind,
            String name,
            String uid,
            String workloadId,
            int attempt) {}
}
