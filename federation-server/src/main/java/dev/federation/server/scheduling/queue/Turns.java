package dev.federation.server.scheduling.queue;

import dev.federation.api.facts.Resources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The lines that are awake. The namespace with the least weighted share goes first, and equals take turns. Within one,
 * higher priority goes first, then age.
 */
final class Turns {
    /** A line's first ticket must not change while it is in here. */
    private final Map<String, NavigableSet<Line>> byNamespace = new LinkedHashMap<>();

    private final Map<String, Long> lastServed = new HashMap<>();
    private final Accounts accounts;
    private long served;

    Turns(Accounts accounts) {
        this.accounts = accounts;
    }

    boolean isEmpty() {
        return byNamespace.isEmpty();
    }

    void add(Line line) {
        byNamespace
                .computeIfAbsent(line.namespace(), unused -> new TreeSet<>(Line.IN_TURN))
                .add(line);
    }

    /** Returns whether the line was awake. */
    boolean remove(Line line) {
        NavigableSet<Line> lines = byNamespace.get(line.namespace());
        boolean removed = lines != null && lines.remove(line);
        if (lines != null && lines.isEmpty()) {
            byNamespace.remove(line.namespace());
        }
        return removed;
    }

    /** The line whose turn it is. It stays awake. */
    Line next(Supplier<Resources> fleet) {
        return byNamespace.values().stream()
                .map(NavigableSet::first)
                .min(order(fleet))
                .orElseThrow();
    }

    /** The fleet's resources are asked for only if namespaces have to be compared. */
    Comparator<Line> order(Supplier<Resources> fleet) {
        Comparator<String> namespaces = Comparator.comparingDouble(
                        (String namespace) -> accounts.weightedShare(namespace, fleet.get()))
                .thenComparingLong(namespace -> lastServed.getOrDefault(namespace, 0L));
        return Comparator.comparing(Line::namespace, namespaces).thenComparing(Line.IN_TURN);
    }

    void served(String namespace) {
        lastServed.put(namespace, ++served);
    }

    /** Nothing waits, so no namespace is owed a turn. */
    void startOver() {
        lastServed.clear();
    }
}
