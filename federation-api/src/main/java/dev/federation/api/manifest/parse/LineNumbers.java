package dev.federation.api.manifest.parse;

import dev.federation.api.json.Field;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The line on which each object, field and list item was written, for error messages. No lines are kept for the copy
 * that a YAML alias makes, or for the last parts of a very large text. A mistake there is reported at the nearest
 * enclosing part that has a line.
 */
public final class LineNumbers {
    /** Recording a part's line takes as much memory as the part itself. */
    private static final int MAX_PARTS = 100_000;

    private final IdentityHashMap<JsonNode, Integer> starts = new IdentityHashMap<>();
    private final IdentityHashMap<JsonNode, Map<String, Integer>> members = new IdentityHashMap<>();
    private int parts;

    void noteDocument(ObjectNode document, int line) {
        starts.put(document, line);
    }

    void noteStart(ObjectNode object, int line) {
        if (parts++ < MAX_PARTS) {
            starts.put(object, line);
        }
    }

    /** The key of a list's item is its index. */
    void noteMember(JsonNode container, String key, int line) {
        if (parts++ < MAX_PARTS) {
            members.computeIfAbsent(container, unseen -> new HashMap<>(4)).put(key, line);
        }
    }

    public int of(JsonNode object, int fallback) {
        return starts.getOrDefault(object, fallback);
    }

    /** The line of the field, or else of the nearest enclosing field that has one. */
    int of(Field field, int fallback) {
        return field.nearest(this::ofMember).orElse(fallback);
    }

    public Optional<Integer> ofMember(JsonNode container, String key) {
        // Look up the object itself first, because cleaning an export can change its index in the list.
        Integer start = container.isArray() ? starts.get(container.path(Integer.parseInt(key))) : null;
        return Optional.ofNullable(start)
                .or(() -> Optional.ofNullable(members.get(container)).map(lines -> lines.get(key)));
    }
}
