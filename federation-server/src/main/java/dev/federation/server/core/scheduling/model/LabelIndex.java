package dev.federation.server.core.scheduling.model;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Things that are filed under labels. */
final class LabelIndex<T> {

    private final Map<String, Map<String, Set<T>>> byKey = new HashMap<>();

    Set<T> under(String key, @Nullable String value) {
        Map<String, Set<T>> byValue = byKey.get(key);
        return byValue == null || value == null ? Set.of() : byValue.getOrDefault(value, Set.of());
    }

    /** Files it, or takes it out. With no value there is nothing to do. */
    void set(String key, @Nullable String value, T thing, boolean filed) {
        if (value == null) {
            return;
        }
        Map<String, Set<T>> byValue = byKey.computeIfAbsent(key, unused -> new HashMap<>());
        if (filed) {
            byValue.computeIfAbsent(value, unused -> new LinkedHashSet<>(2)).add(thing);
        } else {
            byValue.computeIfPresent(
                    value, (unused, things) -> things.remove(thing) && things.isEmpty() ? null : things);
        }
        if (byValue.isEmpty()) {
            byKey.remove(key);
        }
    }
}
