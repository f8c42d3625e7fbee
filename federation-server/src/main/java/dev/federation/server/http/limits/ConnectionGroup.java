package dev.federation.server.http.limits;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The connections that are in one state, and the memory that they hold. When they hold too much, the owner with the
 * most memory loses its oldest connection.
 */
final class ConnectionGroup<C> {
    private final long capacityBytes;
    private final Map<String, Owner<C>> owners = new HashMap<>();
    private final Map<C, Owner<C>> ownerOf = new HashMap<>();
    private long totalBytes;

    private record Entry(long bytes, long sinceNanos) {}

    private static final class Owner<C> {
        final String name;

        /** Oldest first. */
        final Map<C, Entry> connections = new LinkedHashMap<>();

        long bytes;

        Owner(String name) {
            this.name = name;
        }
    }

    ConnectionGroup(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Adds the connection, or changes its size. It keeps its age and its owner until it is removed. */
    synchronized void put(C connection, String ownerName, long bytes, long nowNanos) {
        Owner<C> owner = ownerOf.computeIfAbsent(connection, unused -> owners.computeIfAbsent(ownerName, Owner::new));
        Entry before = owner.connections.getOrDefault(connection, new Entry(0, nowNanos));
        owner.connections.put(connection, new Entry(bytes, before.sinceNanos()));
        owner.bytes += bytes - before.bytes();
        totalBytes += bytes - before.bytes();
    }

    synchronized void remove(C connection) {
        Owner<C> owner = ownerOf.remove(connection);
        Entry entry = owner == null ? null : owner.connections.remove(connection);
        if (owner != null && entry != null) {
            owner.bytes -= entry.bytes();
            totalBytes -= entry.bytes();
            if (owner.connections.isEmpty()) {
                owners.remove(owner.name);
            }
        }
    }

    synchronized boolean isOverfull() {
        return totalBytes > capacityBytes;
    }

    /**
     * If the group is over its budget, removes and returns the next connection to close, provided that it is old
     * enough.
     */
    synchronized Optional<C> evict(long leastAgeNanos, long nowNanos) {
        if (!isOverfull()) {
            return Optional.empty();
        }
        Optional<C> next = owners.values().stream()
                .max(Comparator.comparingLong(owner -> owner.bytes))
                .map(owner -> owner.connections.entrySet().iterator().next())
                .filter(oldest ->
                        leastAgeNanos == 0 || nowNanos - oldest.getValue().sinceNanos() >= leastAgeNanos)
                .map(Map.Entry::getKey);
        next.ifPresent(this::remove);
        return next;
    }
}
