package dev.federation.api.rest;

import java.util.List;

/** What may remain in a cluster that was removed by force. Nothing there was deleted. */
public record Remains(List<Remnant> items) {
    /**
     * One object that was sent to the cluster, and is not known to be gone.
     *
     * @param workload the name of the object's workload
     */
    public record Remnant(String namespace, String apiVersion, String kind, String name, String workload) {}
}
