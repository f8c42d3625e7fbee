package dev.federation.api.projection;

import dev.federation.api.facts.Resources;
import dev.federation.api.text.Quantities;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Reads the parts that stored objects have in common. Nothing here throws. */
final class Stored {
    private Stored() {}

    static String id(JsonNode object) {
        String namespace = namespace(object);
        String name = text(object.path("metadata").path("name"));
        return namespace.isEmpty() ? name : namespace + "/" + name;
    }

    static String namespace(JsonNode object) {
        return text(object.path("metadata").path("namespace"));
    }

    static Map<String, String> labels(JsonNode object) {
        Map<String, String> labels = new HashMap<>();
        object.path("metadata").path("labels").forEachEntry((key, value) -> labels.put(key, text(value)));
        return labels;
    }

    /** Empty for what is absent. */
    static String text(JsonNode value) {
        return value.isValueNode() && !value.isNull() ? value.asString() : "";
    }

    static Resources resources(JsonNode quantities) {
        if (quantities.isEmpty()) {
            return Resources.NONE;
        }
        Map<String, Long> amounts = new HashMap<>();
        quantities.forEachEntry((resource, quantity) -> amounts.put(resource, amount(resource, text(quantity))));
        return new Resources(amounts);
    }

    private static long amount(String resource, String quantity) {
        try {
            return Quantities.parse(resource, quantity);
        } catch (IllegalArgumentException negative) {
            // An API server does not check the sign of the amounts in a container's status.
            return 0;
        }
    }
}
