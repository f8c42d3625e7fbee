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
 * The equivalence classes and groups that are to be tried. The namespace with the least weighted share goes first, and
 * equal namespaces take turns. Within a namespace, higher priority goes first, then age.
 */
final class ActiveQueue {
    private final Map<String, NavigableSet<QueueItem>> byNamespace = new LinkedHashMap<>();

    /** The items that wait for their namespace's {@link TimeBudget}: first come, first served. */
    private final Map<String, Set<QueueItem>> throttled = new LinkedHashMap<>();

    private final Map<String, Long> lastServed = new HashMap<>();
    private final NamespaceQuotas quotas;
    private long served;

    ActiveQueue(NamespaceQuotas quotas) {
        this.quotas = quotas;
    }

    boolean isEmpty() {
        return byNamespace.isEmpty();
    }

    /** An item that is already throttled keeps its place among the throttled. */
    void add(QueueItem item) {
        if (isThrottled(item)) {
            return;
        }
        byNamespace
                .computeIfAbsent(item.namespace(), unused -> new TreeSet<>(QueueItem.ORDER))
                .add(item);
    }

    /** Returns whether the item was in the queue, throttled or not. */
    boolean remove(QueueItem item) {
        if (isThrottled(item)) {
            throttled.computeIfPresent(
                    item.namespace(), (unused, all) -> all.remove(item) && all.isEmpty() ? null : all);
            return true;
        }
        NavigableSet<QueueItem> items = byNamespace.get(item.namespace());
        boolean removed = items != null && items.remove(item);
        if (items != null && items.isEmpty()) {
            byNamespace.remove(item.namespace());
        }
        return removed;
    }

    boolean isThrottled(QueueItem item) {
        return !throttled.isEmpty()
                && throttled.getOrDefault(item.namespace(), Set.of()).contains(item);
    }

    /** The namespaces that have throttled items, to be read only. */
    Set<String> throttledNamespaces() {
        return throttled.keySet();
    }

    void throttle(QueueItem item) {
        if (!isThrottled(item)) {
            remove(item);
            throttled
                    .computeIfAbsent(item.namespace(), unused -> new LinkedHashSet<>())
                    .add(item);
        }
    }

    /** The first throttled item of a namespace that may run again. That namespace comes last next time. */
    Optional<QueueItem> nextUnthrottled(Predicate<String> mayRun) {
        return throttled.keySet().stream().filter(mayRun).findFirst().map(namespace -> {
            Set<QueueItem> items = requireNonNull(throttled.remove(namespace));
            throttled.put(namespace, items);
            return items.iterator().next();
        });
    }

    /** The next item to try. It stays in the queue. */
    QueueItem next(Supplier<Resources> fleet) {
        return byNamespace.values().stream()
                .map(NavigableSet::first)
                .min(order(fleet))
                .orElseThrow();
    }

    /** The fleet's resources are asked for only if namespaces have to be compared. */
    Comparator<QueueItem> order(Supplier<Resources> fleet) {
        Comparator<String> namespaces = Comparator.comparingDouble(
                        (String namespace) -> quotas.weightedShare(namespace, fleet.get()))
                .thenComparingLong(namespace -> lastServed.getOrDefault(namespace, 0L));
        return Comparator.comparing(QueueItem::namespace, namespaces).thenComparing(QueueItem.ORDER);
    }

    void served(String namespace) {
        lastServed.put(namespace, ++served);
    }

    /** Call it when nothing waits any more, so that no namespace is owed a turn. */
    void startOver() {
        lastServed.clear();
    }
}
