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
 * Who has set one field of an object, according to its {@code managedFields}. A change by a default or a mutating
 * webhook is attributed to no other client, which tells it apart from an edit.
 *
 * @param ours the agent's entries for the field
 * @param theirs the entries of all other clients
 */
public record ManagedFields(List<JsonNode> ours, List<JsonNode> theirs) {

    /**
     * The managers of the whole object. If it has no {@code managedFields}, every field counts as set by someone else.
     */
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

    /**
     * Whether another client caused this value to differ from the document. A client that removes a field leaves no
     * entry of its own, but our entry for the field disappears.
     */
    boolean wasEdited(JsonNode value) {
        // The Scale subresource omits a zero, so scaling to 0 is recorded as a removal.
        return (value.isMissingNode() || value.intValue(1) == 0) ? ours.isEmpty() : !theirs.isEmpty();
    }

    ManagedFields field(String name) {
        return below(("f:" + name)::equals);
    }

    ManagedFields element(Predicate<JsonNode> hasKey) {
        return below(entry -> entry.startsWith("k:") && hasKey.test(key(entry)));
    }

    /** The fields that identify the elements of this list; empty if the list is atomic. */
    List<String> keyFields() {
        return Stream.concat(ours.stream(), theirs.stream())
                .flatMap(fields -> fields.propertyNames().stream())
                .filter(entry -> entry.startsWith("k:"))
                .flatMap(entry -> key(entry).propertyNames().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /**
     * Whether two list elements are the same element. A key that the document omits gets a default, so it matches any
     * value. The exception is a port's {@code protocol}, which defaults to TCP: two ports may share a number.
     */
    static boolean haveSameKey(List<String> keys, JsonNode element, JsonNode other) {
        return keys.stream()
                .allMatch(key -> key.equals("protocol")
                        ? element.path(key)
                                .stringValue("TCP")
                                .equals(other.path(key).stringValue("TCP"))
                        : !element.hasNonNull(key) || element.path(key).equals(other.path(key)));
    }

    /**
     * Steps down to a child. Another client's entry without children means that it set the whole value, so it covers
     * the child too. Our own entry without children does not, since it may be all that is left after others took its
     * fields.
     */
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
