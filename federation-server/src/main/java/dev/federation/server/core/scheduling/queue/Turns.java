package dev.federation.server.core.scheduling.queue;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.Resources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The lines and shelves that are awake. The namespace with the least weighted share goes first, and equals take turns.
 * Within one, higher priority goes first, then age.
 */
final class Turns {
    private final Map<String, NavigableSet<Turn>> byNamespace = new LinkedHashMap<>();

    /** Those that are awake, but wait for their namespace's {@link TimeBudget}: first come, first served. */
    private final Map<String, Set<Turn>> resting = new LinkedHashMap<>();

    private final Map<String, Long> lastServed = new HashMap<>();
    private final Accounts accounts;
    private long served;

    Turns(Accounts accounts) {
        this.accounts = accounts;
    }

    boolean isEmpty() {
        return byNamespace.isEmpty();
    }

    /** One that rests keeps its place among those. */
    void add(Turn turn) {
        if (isResting(turn)) {
            return;
        }
        byNamespace
                .computeIfAbsent(turn.namespace(), unused -> new TreeSet<>(Turn.IN_TURN))
                .add(turn);
    }

    /** Returns whether it was awake. */
    boolean remove(Turn turn) {
        if (isResting(turn)) {
            resting.computeIfPresent(turn.namespace(), (unused, all) -> all.remove(turn) && all.isEmpty() ? null : all);
            return true;
        }
        NavigableSet<Turn> turns = byNamespace.get(turn.namespace());
        boolean removed = turns != null && turns.remove(turn);
        if (turns != null && turns.isEmpty()) {
            byNamespace.remove(turn.namespace());
        }
        return removed;
    }

    boolean isResting(Turn turn) {
        return !resting.isEmpty()
                && resting.getOrDefault(turn.namespace(), Set.of()).contains(turn);
    }

    /** The namespaces in which something rests, to be read only. */
    Set<String> restingNamespaces() {
        return resting.keySet();
    }

    void rest(Turn turn) {
        if (!isResting(turn)) {
            remove(turn);
            resting.computeIfAbsent(turn.namespace(), unused -> new LinkedHashSet<>())
                    .add(turn);
        }
    }

    /** The first that rests in a namespace which may go on. That namespace comes last next time. */
    Optional<Turn> nextRested(Predicate<String> mayGoOn) {
        return resting.keySet().stream().filter(mayGoOn).findFirst().map(namespace -> {
            Set<Turn> turns = requireNonNull(resting.remove(namespace));
            resting.put(namespace, turns);
            return turns.iterator().next();
        });
    }

    /** The one whose turn it is. It stays awake. */
    Turn next(Supplier<Resources> fleet) {
        return byNamespace.values().stream()
                .map(NavigableSet::first)
                .min(order(fleet))
                .orElseThrow();
    }

    /** The fleet's resources are asked for only if namespaces have to be compared. */
    Comparator<Turn> order(Supplier<Resources> fleet) {
        Comparator<String> namespaces = Comparator.comparingDouble(
                        (String namespace) -> accounts.weightedShare(namespace, fleet.get()))
                .thenComparingLong(namespace -> lastServed.getOrDefault(namespace, 0L));
        return Comparator.comparing(Turn::namespace, namespaces).thenComparing(Turn.IN_TURN);
    }

    void served(String namespace) {
        lastServed.put(namespace, ++served);
    }

    /** Nothing waits, so no namespace is owed a turn. */
    void startOver() {
        lastServed.clear();
    }
}
