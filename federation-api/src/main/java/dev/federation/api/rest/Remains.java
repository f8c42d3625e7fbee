package dev.federation.api.rest;

import java.util.List;

/** What may remain in a cluster that was removed by force. Nothing there was deleted. */
public record Remains(List<Remnant> items) {
    /**
     * One object that was ordered there, and is not known to be gone.
     *
     * @param workload the name of the workload that it was ordered for
     */
    public record Remnant(String namespace, String apiVersion, String kind, String name, String workload) {}
}
