package dev.federation.server.core.scheduling.model;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An index of items by label key and value. */
final class LabelIndex<T> {

    private final Map<String, Map<String, Set<T>>> byKey = new HashMap<>();

    Set<T> under(String key, @Nullable String value) {
        Map<String, Set<T>> byValue = byKey.get(key);
        return byValue == null || value == null ? Set.of() : byValue.getOrDefault(value, Set.of());
    }

    /** Adds the item under the label, or removes it. A null value does nothing. */
    void set(String key, @Nullable String value, T item, boolean indexed) {
        if (value == null) {
            return;
        }
        Map<String, Set<T>> byValue = byKey.computeIfAbsent(key, unused -> new HashMap<>());
        if (indexed) {
            byValue.computeIfAbsent(value, unused -> new LinkedHashSet<>(2)).add(item);
        } else {
            byValue.computeIfPresent(value, (unused, items) -> items.remove(item) && items.isEmpty() ? null : items);
        }
        if (byValue.isEmpty()) {
            byKey.remove(key);
        }
    }
}
