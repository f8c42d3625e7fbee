package dev.federation.server.scheduling.model;

import dev.federation.api.facts.Resources;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** What is free on each node, as one column for each resource. */
public final class Room {
    /** Use is counted up to this per pod and resource, so that no sum on a node can wrap round. */
    private static final long LARGEST_USE = 1L << 52;

    private final Map<String, Column> columns = new HashMap<>();
    private int slots;

    /** The live column. */
    public Column of(String resource) {
        return columns.getOrDefault(resource, Column.NOTHING);
    }

    /** The sum over all nodes. */
    public Resources allocatable() {
        return totals(column -> (long) column.allocatable);
    }

    /** The sum over all pods, bound or held. */
    public Resources used() {
        return totals(column -> (long) column.used);
    }

    /** Zero for a resource that no node has. */
    public double shareInUse(String resource) {
        Column column = columns.get(resource);
        return column == null || column.allocatable <= 0 ? 0 : column.used / column.allocatable;
    }

    /** Every resource that a node or pod has named. None is forgotten until the next snapshot. */
    Set<String> resources() {
        return columns.keySet();
    }

    int slots() {
        return slots;
    }

    void growTo(int slots) {
        this.slots = slots;
        columns.values().forEach(column -> column.growTo(slots));
    }

    /** Adds a node's allocatable resources with sign 1, and takes them away with -1. */
    void offer(int slot, Resources allocatable, int sign) {
        allocatable.amounts().forEach((resource, amount) -> {
            Column column = column(resource);
            column.change(slot, sign * amount);
            column.allocatable += sign * (double) amount;
        });
    }

    /** Takes a pod's requests with sign 1, and gives them back with -1. */
    void use(int slot, Resources requests, int sign) {
        requests.amounts().forEach((resource, amount) -> {
            long change = sign * Math.min(amount, LARGEST_USE);
            Column column = column(resource);
            column.change(slot, -change);
            column.used += (double) change;
        });
    }

    private Column column(String resource) {
        return columns.computeIfAbsent(resource, unused -> new Column(slots));
    }

    private Resources totals(ToLongFunction<Column> total) {
        Map<String, Long> totals = new HashMap<>();
        columns.forEach((resource, column) -> {
            if (column.allocatable > 0) {
                totals.put(resource, Math.max(0, total.applyAsLong(column)));
            }
        });
        return new Resources(totals);
    }
}
