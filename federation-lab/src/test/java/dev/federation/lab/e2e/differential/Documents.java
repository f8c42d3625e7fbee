package dev.federation.lab.e2e.differential;

import dev.federation.api.json.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds Kubernetes objects as JSON, so that what is sent is exactly what was generated. */
final class Documents {
    private Documents() {}

    /** From names and values in turn. A null value is left out. */
    static ObjectNode object(Object... fields) {
        ObjectNode object = Json.MAPPER.createObjectNode();
        for (int i = 0; i < fields.length; i += 2) {
            if (fields[i + 1] != null) {
                object.set((String) fields[i], Json.MAPPER.valueToTree(fields[i + 1]));
            }
        }
        return object;
    }

    /** An object with a name, and further fields as for {@link #object}. */
    static ObjectNode named(String name, Object... fields) {
        return object("metadata", object("name", name)).setAll(object(fields));
    }

    static ObjectNode labelled(ObjectNode object, JsonNode labels) {
        object.withObjectProperty("metadata").set("labels", labels);
        return object;
    }

    static String nameOf(JsonNode object) {
        return object.at("/metadata/name").asString();
    }
}
