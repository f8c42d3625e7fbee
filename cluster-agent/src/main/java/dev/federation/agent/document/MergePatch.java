package dev.federation.agent.document;

import dev.federation.api.json.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds the patch that updates an object: the new document, and a null for each field that we set earlier and that
 * it no longer has. The API server's {@code managedFields} say which those are, so what others added stays.
 *
 * <p>Server-side apply would do this too, but it rejects documents that a create accepts, such as one with an unknown
 * field, and it does not remove what a create has set.
 */
final class MergePatch {
    private MergePatch() {}

    static ObjectNode between(ObjectNode live, ObjectNode document) {
        ObjectNode patch = document.deepCopy();
        List<JsonNode> ours = Authors.of(live).ours();
        if (ours.isEmpty()) {
            ours = List.of(allContent(live));
        }
        ours.forEach(fields -> dropOmitted(live, fields, patch));
        patch.withObjectProperty("metadata").set("resourceVersion", live.at("/metadata/resourceVersion"));
        return patch;
    }

    /** With no record of who set what, everything but the metadata and the status is taken as ours. */
    private static JsonNode allContent(ObjectNode live) {
        ObjectNode fields = Json.MAPPER.createObjectNode();
        live.propertyNames().forEach(name -> fields.putObject("f:" + name));
        return fields.remove(List.of("f:metadata", "f:status"));
    }

    private static void dropOmitted(JsonNode live, JsonNode fields, ObjectNode patch) {
        for (Map.Entry<String, JsonNode> field : live.properties()) {
            String name = field.getKey();
            JsonNode owned = owned(fields, name);
            if (owned == null) {
                continue;
            }
            if (!patch.has(name) && isAllOurs(field.getValue(), owned)) {
                patch.putNull(name);
            } else if (field.getValue().isObject()
                    && (!patch.has(name) || patch.path(name).isObject())) {
                dropOmitted(field.getValue(), owned, patch.withObjectProperty(name));
            }
        }
    }

    /** A list is ours if any of it is: a merge patch cannot change a part of one. */
    private static boolean isAllOurs(JsonNode live, JsonNode fields) {
        return live.properties().stream().allMatch(field -> {
            JsonNode owned = owned(fields, field.getKey());
            return owned != null && isAllOurs(field.getValue(), owned);
        });
    }

    /** An entry without children owns all that is below it. */
    private static @Nullable JsonNode owned(JsonNode fields, String name) {
        return fields.isEmpty() ? fields : fields.get("f:" + name);
    }
}
