package dev.federation.agent.document;

import dev.federation.api.json.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds a JSON Merge Patch (RFC 7386). */
final class MergePatch {
    private MergePatch() {}

    /** The patch has only the differences, and fails if the object has changed since {@code live} was read. */
    static ObjectNode between(ObjectNode live, JsonNode wanted) {
        ObjectNode patch = difference(live, wanted);
        ObjectNode metadata = patch.withObjectProperty("metadata");
        metadata.set("name", live.at("/metadata/name"));
        metadata.set("resourceVersion", live.at("/metadata/resourceVersion"));
        return patch;
    }

    private static ObjectNode difference(JsonNode before, JsonNode after) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        before.propertyNames().stream().filter(name -> !after.has(name)).forEach(patch::putNull);
        after.forEachEntry((name, value) -> {
            JsonNode was = before.path(name);
            if (!value.equals(was)) {
                patch.set(name, value.isObject() && was.isObject() ? difference(was, value) : value);
            }
        });
        return patch;
    }
}
