package dev.federation.server.core.scheduling.queue;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Holds the parked classes of a long queue in groups, so that an event costs the same however many there are. */
final class UnschedulableGroups {

    private final NamespaceQuotas quotas;
    private final ActiveQueue active;
    private final Map<String, Map<UnschedulableGroup.Key, UnschedulableGroup>> byNamespace = new LinkedHashMap<>();

    /** In the order in which the classes joined their groups. */
    private final Map<EquivalenceClass, Membership> memberships = new LinkedHashMap<>();

    private long created;
    private long changes;

    private record Membership(UnschedulableGroup group, long sinceChange) {}

    UnschedulableGroups(NamespaceQuotas quotas, ActiveQueue active) {
        this.quotas = quotas;
        this.active = active;
    }

    boolean isEmpty() {
        return memberships.isEmpty();
    }

    /** The namespaces that have groups, to be read only. */
    Set<String> namespaces() {
        return byNamespace.keySet();
    }

    int countIn(String namespace) {
        return byNamespace.getOrDefault(namespace, Map.of()).size();
    }

    boolean holds(EquivalenceClass eqClass) {
        return memberships.containsKey(eqClass);
    }

    /** Adds the class to its group. Its rejections are dropped: one for each class and cluster would fill the heap. */
    void put(EquivalenceClass eqClass, boolean overQuota) {
        UnschedulableGroup group = byNamespace
                .computeIfAbsent(eqClass.namespace(), unused -> new LinkedHashMap<>())
                .computeIfAbsent(
                        UnschedulableGroup.Key.of(eqClass, overQuota),
                        kind -> new UnschedulableGroup(kind, ++created, eqClass, quotas));
        group.add(eqClass);
        eqClass.rejections.clear();
        eqClass.marks.clear();
        memberships.put(eqClass, new Membership(group, changes));
    }

    /** Returns whether the class was in a group. */
    boolean remove(EquivalenceClass eqClass) {
        Membership membership = memberships.remove(eqClass);
        if (membership == null) {
            return false;
        }
        UnschedulableGroup group = membership.group();
        group.remove(eqClass);
        if (group.isEmpty()) {
            active.remove(group);
            byNamespace.computeIfPresent(
                    eqClass.namespace(), (unused, all) -> all.remove(group.kind, group) && all.isEmpty() ? null : all);
        }
        return true;
    }

    /** These clusters may have more room, or other rules. */
    void roomChanged(String namespace, List<Cluster> clusters) {
        changes++;
        byNamespace.getOrDefault(namespace, Map.of()).values().stream()
                .filter(group -> !group.kind.overQuota())
                .forEach(group -> activate(group, clusters));
    }

    void quotaChanged(String namespace) {
        changes++;
        byNamespace.getOrDefault(namespace, Map.of()).values().stream()
                .filter(group -> group.kind.overQuota())
                .forEach(group -> activate(group, List.of()));
    }

    /**
     * Searches the group for a class that may fit. The class is released only if it stands at the group's position. If
     * it stands later, the group moves there and waits for its turn again.
     */
    Optional<EquivalenceClass> serve(UnschedulableGroup group) {
        QueuedWorkload position = group.first();
        active.remove(group);
        Optional<EquivalenceClass> found = group.search();
        Optional<EquivalenceClass> due =
                found.filter(eqClass -> QueueItem.WORKLOAD_ORDER.compare(eqClass.first(), position) == 0);
        due.ifPresent(this::remove);
        if (due.isPresent() ? group.advance() : found.isPresent()) {
            active.add(group);
        }
        return due;
    }

    /** From each group that waits for room, the first class that may fit the cluster as it is now. */
    List<EquivalenceClass> firstFittingIn(Cluster cluster) {
        return all().filter(group -> !group.kind.overQuota())
                .flatMap(group -> group.firstFittingIn(cluster).stream())
                .toList();
    }

    /** The classes with the oldest messages, if the fleet has changed since those were written. */
    List<EquivalenceClass> outdated(int most) {
        return memberships.entrySet().stream()
                .limit(most)
                .filter(membership -> membership.getValue().sinceChange() < changes)
                .map(Map.Entry::getKey)
                .toList();
    }

    private void activate(UnschedulableGroup group, List<Cluster> clusters) {
        if (active.isThrottled(group)) {
            group.startSearch(clusters, false);
            return;
        }
        active.remove(group);
        if (group.startSearch(
                clusters,
                !group.isCostly() && countIn(group.kind.namespace()) <= UnschedulableWorkloads.MAX_FREE_RETRIES)) {
            active.add(group);
        }
    }

    private Stream<UnschedulableGroup> all() {
        return byNamespace.values().stream().flatMap(groups -> groups.values().stream());
    }
}
