package dev.federation.server.feature.setup;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.SetupDocument;
import dev.federation.api.rest.SetupKind;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A cluster, namespace or check in canonical form, so that equal objects export as equal text.
 *
 * @param fields the fields of the body of its PUT route, without those that are at their defaults
 */
public record SetupObject(SetupKind kind, @Nullable String namespace, String name, JsonNode fields) {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final String LABELS = "labels";

    public SetupObject {
        fields = canonical(fields);
    }

    /** For a cluster or namespace, in which an empty list or map means the same as an absent one. */
    public static SetupObject withoutEmptyFields(SetupKind kind, String name, Map<String, ?> fields) {
        JsonNode tree = Json.MAPPER.valueToTree(fields);
        dropEmptyFields(tree);
        return new SetupObject(kind, null, name, tree);
    }

    ObjectNode manifest() {
        ObjectNode manifest =
                NODES.objectNode().put("apiVersion", SetupDocument.API_VERSION).put("kind", kind.toString());
        ObjectNode metadata = manifest.putObject("metadata").put("name", name);
        if (namespace != null) {
            metadata.put("namespace", namespace);
        }
        ObjectNode spec = (ObjectNode) fields.deepCopy();
        if (spec.has(LABELS)) {
            metadata.set(LABELS, spec.remove(LABELS));
        }
        return manifest.set("spec", spec);
    }

    List<String> fieldsThatDifferFrom(SetupObject other) {
        return Stream.concat(fields.propertyNames().stream(), other.fields.propertyNames().stream())
                .distinct()
                .filter(field -> !fields.path(field).equals(other.fields.path(field)))
                .sorted()
                .toList();
    }

    /** The route that changes this object alone. */
    String path() {
        return switch (kind) {
            case CLUSTER -> "/api/v1/clusters/" + name;
            case NAMESPACE -> "/api/v1/namespaces/" + name;
            case CHECK -> "/api/v1/namespaces/" + namespace + "/checks/" + name;
        };
    }

    /** Sorts keys, and turns 1.0 into 1 as the manifest reader does. */
    private static JsonNode canonical(JsonNode node) {
        if (node.isObject()) {
            ObjectNode sorted = NODES.objectNode();
            new TreeSet<>(node.propertyNames()).forEach(key -> sorted.set(key, canonical(node.get(key))));
            return sorted;
        }
        if (node.isArray()) {
            ArrayNode items = NODES.arrayNode();
            node.forEach(item -> items.add(canonical(item)));
            return items;
        }
        if (node.isNumber()) {
            return node.canConvertToExactIntegral() && node.canConvertToLong()
                    ? NODES.numberNode(node.longValue())
                    : NODES.numberNode(node.numberValue().doubleValue());
        }
        return node;
    }

    /** A taint's empty value is dropped too, since it means no value. A label's empty value is kept. */
    private static void dropEmptyFields(JsonNode node) {
        node.forEach(SetupObject::dropEmptyFields);
        if (node instanceof ObjectNode object) {
            object.removeIf(value -> value.isContainer() && value.isEmpty());
        }
        for (JsonNode taint : node.path("taints")) {
            ((ObjectNode) taint).removeIf(value -> value.asString().isEmpty());
        }
    }
}
