package dev.federation.agent.document;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.kube.KubeApi;
import dev.federation.api.json.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Who has set one place of an object, by the API server's {@code managedFields}. What a default or a mutating webhook
 * changes is credited to nobody else, which is how it is told from an edit.
 *
 * @param ours the agent's entries for the place
 * @param theirs the entries of all other clients
 */
public record ManagedFields(List<JsonNode> ours, List<JsonNode> theirs) {

    /** With no record, anyone may have set anything. */
    public static ManagedFields of(JsonNode object) {
        Map<Boolean, List<JsonNode>> entries = object.at("/metadata/managedFields")
                .valueStream()
                .collect(Collectors.partitioningBy(
                        entry -> entry.path("manager").stringValue("").equals(KubeApi.FIELD_MANAGER),
                        Collectors.mapping(entry -> entry.path("fieldsV1"), Collectors.toList())));
        return object.at("/metadata/managedFields").isEmpty()
                ? new ManagedFields(List.of(), List.of(Json.MAPPER.createObjectNode()))
                : new ManagedFields(requireNonNull(entries.get(true)), requireNonNull(entries.get(false)));
    }

    /** Whether a value that differs from the document is someone's doing. Who removes a field takes it from us. */
    boolean wasEdited(JsonNode value) {
        // A Scale leaves out a zero, so scaling to 0 is recorded as a removal.
        return (value.isMissingNode() || value.intValue(1) == 0) ? ours.isEmpty() : !theirs.isEmpty();
    }

    ManagedFields field(String name) {
        return below(("f:" + name)::equals);
    }

    ManagedFields element(Predicate<JsonNode> hasKey) {
        return below(entry -> entry.startsWith("k:") && hasKey.test(key(entry)));
    }

    /** The fields by which the elements of this list are known; none if the list is one value. */
    List<String> keyFields() {
        return Stream.concat(ours.stream(), theirs.stream())
                .flatMap(fields -> fields.propertyNames().stream())
                .filter(entry -> entry.startsWith("k:"))
                .flatMap(entry -> key(entry).propertyNames().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** A key that the document leaves out has a default. Only that of ports is known, where two may share a number. */
    static boolean haveSameKey(List<String> keys, JsonNode element, JsonNode other) {
        return keys.stream()
                .allMatch(key -> key.equals("protocol")
                        ? element.path(key)
                                .stringValue("TCP")
                                .equals(other.path(key).stringValue("TCP"))
                        : !element.hasNonNull(key) || element.path(key).equals(other.path(key)));
    }

    /** An entry without children is for a value that is set as a whole, or is all that is left of ours. */
    private ManagedFields below(Predicate<String> which) {
        return new ManagedFields(
                ours.stream().flatMap(fields -> children(fields, which)).toList(),
                theirs.stream()
                        .flatMap(fields -> fields.isEmpty() ? Stream.of(fields) : children(fields, which))
                        .toList());
    }

    private static Stream<JsonNode> children(JsonNode fields, Predicate<String> which) {
        return fields.propertyStream()
                .filter(entry -> which.test(entry.getKey()))
                .map(Map.Entry::getValue);
    }

    private static JsonNode key(String entry) {
        return Json.MAPPER.readTree(entry.substring("k:".length()));
    }
}
