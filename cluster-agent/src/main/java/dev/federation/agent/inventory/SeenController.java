package dev.federation.agent.inventory;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A runnable other than a Pod, or one that such a runnable made.
 *
 * @param spec only the fields that say how many pods there should be, and by when
 */
public record SeenController(Metadata metadata, RunnableKind kind, long generation, JsonNode spec, JsonNode status)
        implements Seen {
    private static final List<String> KEPT = List.of(
            "replicas",
            "parallelism",
            "completions",
            "suspend",
            "paused",
            "podManagementPolicy",
            "updateStrategy",
            "progressDeadlineSeconds");

    public static SeenController of(RunnableKind kind, JsonNode object) {
        ObjectNode spec = Json.MAPPER.createObjectNode();
        for (String field : KEPT) {
            object.path("spec").optional(field).ifPresent(value -> spec.set(field, value));
        }
        return new SeenController(
                Metadata.of(object), kind, object.at("/metadata/generation").longValue(0), spec, object.path("status"));
    }

    /** Whether its status is about its present spec. */
    public boolean observed() {
        return status.path("observedGeneration").longValue(0) >= generation;
    }

    public int progressDeadlineSeconds() {
        return spec.path("progressDeadlineSeconds").intValue(600);
    }

    /** A number in its status, where Kubernetes leaves out zeros. */
    public int count(String field) {
        return status.path(field).intValue(0);
    }
}
