package dev.federation.api.manifest.export;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An exported object while it is being cleaned. Values of the wrong type are ignored; validation rejects them later.
 */
final class ExportedObject {
    private static final String MARK_PREFIX = "federation.dev/";

    private final ObjectNode object;
    private final UserSetFields userSet;
    private final Set<String> removed = new LinkedHashSet<>();

    ExportedObject(ObjectNode object) {
        this.object = object;
        userSet = new UserSetFields(object);
    }

    static String text(JsonNode value) {
        return value.isString() ? value.stringValue() : "";
    }

    ObjectNode object() {
        return object;
    }

    UserSetFields userSet() {
        return userSet;
    }

    String text(String pointer) {
        return text(object.at(pointer));
    }

    /** Descriptions of what was removed. They never quote the object, which may be a Secret. */
    List<String> removed() {
        return List.copyOf(removed);
    }

    void remove(String... path) {
        JsonNode parent = object;
        for (int i = 0; i < path.length - 1; i++) {
            parent = parent.path(path[i]);
        }
        removeFrom(parent, path[path.length - 1], String.join(".", path));
    }

    void removeFrom(JsonNode parent, String field, String what) {
        if (parent instanceof ObjectNode fields && fields.remove(field) != null) {
            removed.add(what);
        }
    }

    /** Removes keys from the map in this field, and the field too if the map becomes empty. */
    void removeKeys(String parentPointer, String field, Predicate<String> unwanted, String what) {
        if (object.at(parentPointer) instanceof ObjectNode parent && parent.path(field) instanceof ObjectNode map) {
            List<String> keys = map.propertyNames().stream().filter(unwanted).toList();
            if (!keys.isEmpty()) {
                map.remove(keys);
                removed.add(what);
                dropIfEmpty(parent, field);
            }
        }
    }

    /** Removes items from the list in this field, and the field too if the list becomes empty. */
    void removeItems(JsonNode parent, String field, Predicate<JsonNode> unwanted, String what) {
        if (parent.path(field) instanceof ArrayNode list && list.valueStream().anyMatch(unwanted)) {
            list.removeIf(unwanted);
            removed.add(what);
            dropIfEmpty(parent, field);
        }
    }

    void removeMarks(String metadataPointer) {
        for (String map : List.of("labels", "annotations")) {
            removeKeys(metadataPointer, map, key -> key.startsWith(MARK_PREFIX), "Federation's marks");
        }
    }

    static void dropIfEmpty(JsonNode parent, String field) {
        if (parent instanceof ObjectNode fields
                && fields.path(field).isContainer()
                && fields.path(field).isEmpty()) {
            fields.remove(field);
        }
    }
}
