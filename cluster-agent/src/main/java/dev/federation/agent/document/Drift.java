package dev.federation.agent.document;

import dev.federation.api.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The edits that someone has made to the fields that a live object's document sets. A field that the API server drops,
 * as unknown or empty, looks as if it had been removed. So only a dry run of the patch shows whether there is anything
 * to repair.
 */
public final class Drift {
    private final ObjectNode wanted;
    private final ObjectNode live;
    private final boolean replacingWhole;
    private final Map<String, JsonNode> differences = new HashMap<>();
    private final List<String> edits = new ArrayList<>();
    private final JsonNode reverted;

    public Drift(ObjectNode wanted, ObjectNode live) {
        this(wanted, live, false);
    }

    private Drift(ObjectNode wanted, ObjectNode live, boolean replacingWhole) {
        this.wanted = wanted;
        this.live = live;
        this.replacingWhole = replacingWhole;
        reverted = revertFields("", wanted, live, ManagedFields.of(live));
    }

    /**
     * A variant that replaces an edited list or union whole. It is for when the API server rejects the restored fields
     * next to what someone added.
     */
    public Drift replacingWhole() {
        return new Drift(wanted, live, true);
    }

    /**
     * The paths of the edits, as in {@code spec.template.spec.containers[main].image}. They show no value but list
     * keys.
     */
    public List<String> edits() {
        return List.copyOf(edits);
    }

    /** The edits that the patch really changes, given the object that it results in. */
    public List<String> revertedIn(ObjectNode result) {
        Map<String, JsonNode> left = new Drift(wanted, result).differences;
        return edits.stream()
                .filter(path -> !Objects.equals(left.get(path), differences.get(path)))
                .toList();
    }

    /** A merge patch that reverts the edits. It fails if the object has changed since it was read. */
    public ObjectNode patch() {
        return MergePatch.between(live, reverted);
    }

    private JsonNode revert(String path, JsonNode want, JsonNode have, ManagedFields managers) {
        if (want.isNull() || want.equals(have)) {
            return have;
        }
        if (want.isObject() && have.isObject()) {
            JsonNode result = revertFields(path + ".", want, have, managers);
            boolean union = path.contains(".") && !result.path("type").equals(have.path("type"));
            return replacingWhole && union ? want : result;
        }
        List<String> keys = want.isArray() && have.isArray() ? keyFields(want, managers) : List.of();
        if (!keys.isEmpty()) {
            JsonNode result = revertElements(path, want, have, managers, keys);
            return replacingWhole && !result.equals(have) ? want : result;
        }
        if (want.isArray() && have.isArray() && SharedLists.includes(path)) {
            return revertSharedList(path, want, have, managers);
        }
        differences.put(path, have);
        if (!managers.wasEdited(have)) {
            return have;
        }
        edits.add(path);
        return want;
    }

    private JsonNode revertFields(String prefix, JsonNode want, JsonNode have, ManagedFields managers) {
        ObjectNode result = Json.MAPPER.createObjectNode();
        have.forEachEntry(result::set);
        want.forEachEntry((name, value) -> {
            JsonNode field = revert(prefix + name, value, have.path(name), managers.field(name));
            if (!field.isMissingNode()) {
                result.set(name, field);
            }
        });
        return result;
    }

    /** A missing element is put back after the element that it follows in the document, since order may matter. */
    private JsonNode revertElements(
            String path, JsonNode want, JsonNode have, ManagedFields managers, List<String> keys) {
        List<JsonNode> result = new ArrayList<>(have.values());
        Set<JsonNode> matched = Collections.newSetFromMap(new IdentityHashMap<>());
        int next = 0;
        for (JsonNode element : want) {
            Predicate<JsonNode> same = other -> ManagedFields.haveSameKey(keys, element, other);
            int index = IntStream.range(0, result.size())
                    .filter(i -> !matched.contains(result.get(i)) && same.test(result.get(i)))
                    .findFirst()
                    .orElse(-1);
            String name = keys.stream()
                    .filter(element::hasNonNull)
                    .map(key -> element.path(key).asString(""))
                    .collect(Collectors.joining("/", "[", "]"));
            JsonNode found = index < 0 ? Json.MAPPER.missingNode() : result.get(index);
            JsonNode put = revert(path + name, element, found, managers.element(same));
            matched.add(put);
            if (index >= 0) {
                result.set(index, put);
                next = index + 1;
            } else if (!put.isMissingNode()) {
                result.add(next++, put);
            }
        }
        return Json.MAPPER.createArrayNode().addAll(result);
    }

    /** Only a missing entry counts as a difference. It is put back after the entry that it follows in the document. */
    private JsonNode revertSharedList(String path, JsonNode want, JsonNode have, ManagedFields managers) {
        List<JsonNode> result = new ArrayList<>(have.values());
        ArrayNode missing = Json.MAPPER.createArrayNode();
        int next = 0;
        for (JsonNode entry : want) {
            int index = IntStream.range(0, result.size())
                    .filter(i -> SharedLists.same(entry, result.get(i)))
                    .findFirst()
                    .orElse(-1);
            if (index >= 0) {
                next = index + 1;
            } else {
                missing.add(entry);
                result.add(next++, entry);
            }
        }
        if (missing.isEmpty()) {
            return have;
        }
        differences.put(path, missing);
        if (!managers.wasEdited(have)) {
            return have;
        }
        edits.add(path);
        return Json.MAPPER.createArrayNode().addAll(result);
    }

    /** The fields that identify a list's elements. Without {@code managedFields}, {@code name} is the best guess. */
    private List<String> keyFields(JsonNode list, ManagedFields managers) {
        boolean named = live.at("/metadata/managedFields").isEmpty()
                && list.valueStream().allMatch(element -> element.has("name"));
        return named ? List.of("name") : managers.keyFields();
    }
}
