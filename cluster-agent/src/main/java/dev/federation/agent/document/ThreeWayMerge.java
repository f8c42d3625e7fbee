package dev.federation.agent.document;

import dev.federation.api.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Works out what a live object should become under a new document. A field that is the same in the earlier document
 * keeps its live value. A field that the new document changes is set. A field that it omits is removed if it was ours.
 * What others added stays.
 *
 * <p>Server-side apply would do part of this, but it rejects documents that a create accepts, such as one with an
 * unknown field, it does not remove what a create has set, and it replaces a ServiceAccount's pull secrets whole.
 */
final class ThreeWayMerge {
    private static final JsonNode NOTHING = Json.MAPPER.missingNode();

    private final FieldHashes earlier;
    private final boolean replacesLists;

    /**
     * One field of the object.
     *
     * @param withinOurs whether it is inside a value that {@code managedFields} attributes to us as a whole
     */
    private record Field(String path, ManagedFields managers, boolean withinOurs) {
        Field child(String name) {
            return new Field(path.isEmpty() ? name : path + "." + name, managers.field(name), isWhollyOurs());
        }

        boolean isWhollyOurs() {
            return withinOurs || managers.ours().stream().anyMatch(JsonNode::isEmpty);
        }

        boolean isOurs() {
            return !managers.ours().isEmpty()
                    || (withinOurs && managers.theirs().isEmpty());
        }
    }

    /**
     * With {@code replacesLists}, a changed list is replaced whole even if it has keys. That is for when the API server
     * rejects the new entries next to those that others added.
     */
    ThreeWayMerge(FieldHashes earlier, boolean replacesLists) {
        this.earlier = earlier;
        this.replacesLists = replacesLists;
    }

    ObjectNode merge(ObjectNode wanted, ObjectNode live, ManagedFields managers) {
        return mergeFields(new Field("", managers, false), wanted, live).deepCopy();
    }

    private JsonNode merge(Field field, JsonNode want, JsonNode have) {
        if (want.isMissingNode() || want.isNull()) {
            return withoutOurs(field, have);
        }
        if (earlier.has(field.path(), want)) {
            return have;
        }
        if (want.isObject() && have.isObject()) {
            return mergeFields(field, want, have);
        }
        return want.isArray() && have.isArray() ? mergeList(field, want, have, want) : want;
    }

    private JsonNode withoutOurs(Field field, JsonNode have) {
        JsonNode plain = field.isOurs() || (!have.isMissingNode() && earlier.has(field.path(), have)) ? NOTHING : have;
        if (have.isEmpty()) {
            return plain;
        }
        // We manage an empty struct that the document never had, such as "resources". A webhook filled it, so it stays.
        if (have.isObject() && !field.withinOurs() && field.isWhollyOurs() && neverHadObjectAt(field)) {
            return have;
        }
        JsonNode left = have.isObject()
                ? mergeFields(field, NOTHING, have)
                : mergeList(field, Json.MAPPER.createArrayNode(), have, plain);
        return left.isEmpty() ? NOTHING : left;
    }

    private boolean neverHadObjectAt(Field field) {
        return earlier.isKnown() && !field.path().contains("[]") && !earlier.hasObjectAt(field.path());
    }

    private ObjectNode mergeFields(Field field, JsonNode want, JsonNode have) {
        ObjectNode result = Json.MAPPER.createObjectNode();
        List<String> names = new ArrayList<>(have.propertyNames());
        want.propertyNames().stream().filter(name -> !have.has(name)).forEach(names::add);
        for (String name : names) {
            JsonNode merged = merge(field.child(name), want.path(name), have.path(name));
            if (!merged.isMissingNode()) {
                result.set(name, merged);
            }
        }
        return result;
    }

    /** {@code asOneValue} is the result if the list is atomic. */
    private JsonNode mergeList(Field field, JsonNode want, JsonNode have, JsonNode asOneValue) {
        List<String> keys = keyFields(field, have);
        if (!keys.isEmpty() && !replacesLists) {
            return mergeEntries(
                    want,
                    have,
                    (entry, other) -> ManagedFields.haveSameKey(keys, entry, other),
                    (entry, found) ->
                            isRepeated(have, found, keys) ? entry : mergeEntry(field, want, entry, found, keys),
                    found -> isOurEntry(field, have, found, keys));
        }
        if (SharedLists.includes(field.path())) {
            return mergeEntries(
                    want,
                    have,
                    SharedLists::same,
                    (entry, found) -> found,
                    found -> earlier.isKnown()
                            ? earlier.hasEntry(field.path(), found)
                            : field.isOurs() && field.managers().theirs().isEmpty());
        }
        return asOneValue;
    }

    /** A list that only a webhook has written has no manager, so {@code name} is the best guess for its key. */
    private static List<String> keyFields(Field field, JsonNode have) {
        boolean injected = !field.isOurs()
                && field.managers().theirs().isEmpty()
                && have.valueStream().allMatch(entry -> entry.has("name"));
        return injected ? List.of("name") : field.managers().keyFields();
    }

    /**
     * Whether several live entries have this key, as when an environment variable is set twice. Nothing then tells
     * which entry of the earlier document each was written from.
     */
    private static boolean isRepeated(JsonNode have, JsonNode found, List<String> keys) {
        return have.valueStream()
                        .filter(other -> ManagedFields.haveSameKey(keys, found, other))
                        .count()
                > 1;
    }

    private JsonNode mergeEntry(Field list, JsonNode want, JsonNode entry, JsonNode found, List<String> keys) {
        // Hashes exist only below an entry with a unique name. The name must also be the live one, because two mounts
        // or ports may swap their names.
        String path = FieldHashes.pathOfEntry(list.path(), want, entry)
                .filter(named -> entry.path("name").equals(found.path("name")))
                .orElse(list.path() + "[]");
        ManagedFields managers = list.managers().element(key -> ManagedFields.haveSameKey(keys, entry, key));
        return merge(new Field(path, managers, false), entry, found);
    }

    private boolean isOurEntry(Field list, JsonNode have, JsonNode found, List<String> keys) {
        return !list.managers()
                        .element(key -> ManagedFields.haveSameKey(keys, found, key))
                        .ours()
                        .isEmpty()
                || earlier.has(list.path() + "[]", found)
                || FieldHashes.pathOfEntry(list.path(), have, found)
                        .filter(earlier::hasObjectAt)
                        .isPresent();
    }

    /** Our entries come in the document's order. Another client's entry stays after the entry that it followed. */
    private static JsonNode mergeEntries(
            JsonNode want,
            JsonNode have,
            BiPredicate<JsonNode, JsonNode> same,
            BiFunction<JsonNode, JsonNode, JsonNode> merged,
            Predicate<JsonNode> isOurs) {
        List<List<JsonNode>> groups = new ArrayList<>(List.of(new ArrayList<>()));
        Map<Integer, List<JsonNode>> groupByLiveIndex = new HashMap<>();
        for (JsonNode entry : want) {
            int index = IntStream.range(0, have.size())
                    .filter(i -> !groupByLiveIndex.containsKey(i) && same.test(entry, have.path(i)))
                    .findFirst()
                    .orElse(-1);
            List<JsonNode> group = new ArrayList<>();
            group.add(index < 0 ? entry : merged.apply(entry, have.path(index)));
            groups.add(group);
            groupByLiveIndex.put(index, group);
        }
        // If all our entries are replaced, an injected sidecar that followed them must not become the first container.
        List<JsonNode> last = groups.get(groups.size() - 1);
        List<JsonNode> current = groups.get(0);
        for (int i = 0; i < have.size(); i++) {
            List<JsonNode> matched = groupByLiveIndex.get(i);
            if (matched != null) {
                current = matched;
            } else if (!isOurs.test(have.path(i))) {
                current.add(have.path(i));
            } else if (i == 0) {
                current = last;
            }
        }
        return Json.MAPPER
                .createArrayNode()
                .addAll(groups.stream().flatMap(List::stream).toList());
    }
}
