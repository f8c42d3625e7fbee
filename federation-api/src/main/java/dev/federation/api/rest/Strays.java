package dev.federation.api.rest;

import java.util.List;

/**
 * Objects in a cluster that this federation created, and that no workload owns.
 *
 * @param unchecked the kinds that the cluster's agent may not list, so that their strays are missing here
 */
public record Strays(List<Stray> items, List<String> unchecked) {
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
