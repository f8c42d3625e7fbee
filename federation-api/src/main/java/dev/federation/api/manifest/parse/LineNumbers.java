package dev.federation.api.manifest.parse;

import dev.federation.api.json.Field;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Where in the text each part of a tree was written. What an alias stands for has no lines of its own, nor
 * have the last parts of a very large text, whose mistakes are shown at the nearest part around them.
 */
public final class LineNumbers {
    /** A part's line takes as much memory as the part. */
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

    /** Of the field, or else of the nearest one around it that is in the text. */
    int of(Field field, int fallback) {
        return field.nearest(this::ofMember).orElse(fallback);
    }

    public Optional<Integer> ofMember(JsonNode container, String key) {
        // An object keeps its line when cleaning an export moves it up its list.
        Integer start = container.isArray() ? starts.get(container.path(Integer.parseInt(key))) : null;
        return Optional.ofNullable(start)
                .or(() -> Optional.ofNullable(members.get(container)).map(lines -> lines.get(key)));
    }
}
