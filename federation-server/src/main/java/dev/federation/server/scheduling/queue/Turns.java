package dev.federation.server.scheduling.queue;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The lines that are awake. Namespaces take turns; within one, higher priority goes first, then age. */
final class Turns {
    /** The namespace whose turn it is comes first. A line's first request must not change while it is in here. */
    private final Map<String, NavigableSet<Line>> byNamespace = new LinkedHashMap<>();

    boolean isEmpty() {
        return byNamespace.isEmpty();
    }

    void add(Line line) {
        byNamespace
                .computeIfAbsent(
                        line.likeness.namespace(),
                        unused -> new TreeSet<>(Comparator.comparing(Line::first, Line.TURN_ORDER)))
                .add(line);
    }

    /** Returns whether the line was awake. */
    boolean remove(Line line) {
        NavigableSet<Line> lines = byNamespace.get(line.likeness.namespace());
        boolean removed = lines != null && lines.remove(line);
        if (lines != null && lines.isEmpty()) {
            byNamespace.remove(line.likeness.namespace());
        }
        return removed;
    }

    /** The line whose turn it is. It stays awake, and its namespace goes to the back. */
    Line next() {
        String namespace = byNamespace.keySet().iterator().next();
        NavigableSet<Line> lines = requireNonNull(byNamespace.remove(namespace));
        byNamespace.put(namespace, lines);
        return lines.first();
    }
}
