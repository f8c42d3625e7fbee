package dev.federation.api.client;

import dev.federation.api.rest.WorkloadView;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A change that a watch has seen.
 *
 * @param type {@code workload}, {@code deleted}, or {@code left} for a workload that no longer matches the query
 * @param workload set only for the type {@code workload}
 */
public record WorkloadEvent(
        String type,
        String namespace,
        String name,
        @Nullable WorkloadView workload) {
    static WorkloadEvent of(EventStream.Event event) {
        Transport.Reply data = new Transport.Reply(200, new String(event.data(), StandardCharsets.UTF_8));
        JsonNode key = data.as(JsonNode.class);
        return new WorkloadEvent(
                event.type(),
                key.path("namespace").asString(""),
                key.path("name").asString(""),
                event.type().equals("workload") ? data.as(WorkloadView.class) : null);
    }
}
