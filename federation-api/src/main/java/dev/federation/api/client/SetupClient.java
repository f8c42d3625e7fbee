package dev.federation.api.client;

import dev.federation.api.rest.SetupChanges;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Applies and exports the fleet's clusters, namespaces and checks as manifests. It needs an admin's client. */
public final class SetupClient {
    private final Transport transport;
    private final Retries retries;

    public SetupClient(FederationClient client) {
        transport = client.transport;
        retries = client.retries;
    }

    /**
     * Applies all of the manifests, or none.
     *
     * @param namespace for a Check that names no namespace
     */
    public SetupChanges apply(String namespace, byte[] manifests, boolean dryRun) {
        RequestPath path =
                (dryRun ? RequestPath.of("setup", "diff") : RequestPath.of("setup")).with("namespace", namespace);
        return new RetryLoop(retries)
                .call(() -> transport.send("POST", path, "application/yaml", manifests))
                .as(SetupChanges.class);
    }

    /** Sorted, and with the checks' secrets hidden. */
    public List<JsonNode> export() {
        return new RetryLoop(retries)
                .call(() -> transport.send("GET", RequestPath.of("setup")))
                .asPageOf(JsonNode.class)
                .items();
    }
}
