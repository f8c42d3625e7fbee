package dev.federation.server.core.scheduling.model;

import dev.federation.api.facts.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** What is free on each node, as one column for each resource. */
public final class NodeResources {
    private final Map<String, ResourceColumn> columns = new HashMap<>();
    private int slots;

    /** Caches the columns of the last requests, by identity, because replicas come in runs. */
    private final IdentityHashMap<Resources, List<Use>> last = new IdentityHashMap<>(1);

    private record Use(ResourceColumn column, long amount) {}

    /** The resource's column itself, not a copy. */
    public ResourceColumn of(String resource) {
        return columns.getOrDefault(resource, ResourceColumn.NOTHING);
    }

    /** The sum over all nodes, which stops at the largest long. */
    public Resources allocatable() {
        return totals(column -> column.allocatable.clamped());
    }

    /** The sum over all pods, bound or held, which stops at the largest long. */
    public Resources used() {
        return totals(column -> column.used.clamped());
    }

    /** Zero for a resource that no node has. */
    public double shareInUse(String resource) {
        ResourceColumn column = columns.get(resource);
        return column == null || column.allocatable.clamped() == 0
                ? 0
                : column.used.rounded() / column.allocatable.rounded();
    }

    /** Every resource that a node or pod has named. None is forgotten until the next snapshot. */
    Set<String> names() {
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
            ResourceColumn column = column(resource);
            column.change(slot, sign * amount);
            column.allocatable.add(sign * amount);
        });
    }

    /** Takes a pod's requests with sign 1, and gives them back with -1. */
    void use(int slot, Resources requests, int sign) {
        for (Use use : usesOf(requests)) {
            use.column().change(slot, -sign * use.amount());
            use.column().used.add(sign * use.amount());
        }
    }

    /** Whether the node is overcommitted on any resource that these requests name. */
    public boolean isOvercommitted(int slot, Resources requests) {
        return usesOf(requests).stream().anyMatch(use -> use.column().free(slot) < 0);
    }

    private List<Use> usesOf(Resources requests) {
        List<Use> uses = last.get(requests);
        if (uses == null) {
            uses = new ArrayList<>();
            for (Map.Entry<String, Long> request : requests.amounts().entrySet()) {
                if (request.getValue() > 0) {
                    uses.add(new Use(column(request.getKey()), request.getValue()));
                }
            }
            last.clear();
            last.put(requests, uses);
        }
        return uses;
    }

    private ResourceColumn column(String resource) {
        return columns.computeIfAbsent(resource, unused -> new ResourceColumn(slots));
    }

    private Resources totals(ToLongFunction<ResourceColumn> total) {
        Map<String, Long> totals = new HashMap<>();
        columns.forEach((resource, column) -> {
            if (column.allocatable.clamped() > 0) {
                totals.put(resource, total.applyAsLong(column));
            }
        });
        return new Resources(totals);
    }
}
