package dev.federation.server.core.scheduling.queue;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Holds the parked lines of a long queue, so that a change costs the same however many there are. */
final class UnschedulableGroups {

    private final NamespaceQuotas quotas;
    private final ActiveQueue awake;
    private final Map<String, Map<UnschedulableGroup.Key, UnschedulableGroup>> byNamespace = new LinkedHashMap<>();

    /** The longest there first. */
    private final Map<EquivalenceClass, Membership> memberships = new LinkedHashMap<>();

    private long created;
    private long changes;

    private record Membership(UnschedulableGroup group, long sinceChange) {}

    UnschedulableGroups(NamespaceQuotas quotas, ActiveQueue awake) {
        this.quotas = quotas;
        this.awake = awake;
    }

    boolean isEmpty() {
        return memberships.isEmpty();
    }

    /** The namespaces that have shelves, to be read only. */
    Set<String> namespaces() {
        return byNamespace.keySet();
    }

    int countIn(String namespace) {
        return byNamespace.getOrDefault(namespace, Map.of()).size();
    }

    boolean holds(EquivalenceClass line) {
        return memberships.containsKey(line);
    }

    /** Its rejections are forgotten: one for each line and cluster would fill the heap. */
    void put(EquivalenceClass line, boolean overQuota) {
        UnschedulableGroup group = byNamespace
                .computeIfAbsent(line.namespace(), unused -> new LinkedHashMap<>())
                .computeIfAbsent(
                        UnschedulableGroup.Key.of(line, overQuota),
                        kind -> new UnschedulableGroup(kind, ++created, line, quotas));
        group.add(line);
        line.rejections.clear();
        line.marks.clear();
        memberships.put(line, new Membership(group, changes));
    }

    /** Returns whether it was on a shelf. */
    boolean remove(EquivalenceClass line) {
        Membership stay = memberships.remove(line);
        if (stay == null) {
            return false;
        }
        UnschedulableGroup group = stay.group();
        group.remove(line);
        if (group.isEmpty()) {
            awake.remove(group);
            byNamespace.computeIfPresent(
                    line.namespace(), (unused, all) -> all.remove(group.kind, group) && all.isEmpty() ? null : all);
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

    /** A shelf's turn. The line that may fit is taken off only if the turn is really its own. */
    Optional<EquivalenceClass> serve(UnschedulableGroup group) {
        QueuedWorkload place = group.first();
        awake.remove(group);
        Optional<EquivalenceClass> found = group.search();
        Optional<EquivalenceClass> due =
                found.filter(line -> QueueItem.WORKLOAD_ORDER.compare(line.first(), place) == 0);
        due.ifPresent(this::remove);
        if (due.isPresent() ? group.advance() : found.isPresent()) {
            awake.add(group);
        }
        return due;
    }

    /** On each shelf that waits for room, the first that may fit the cluster as it is now. */
    List<EquivalenceClass> firstFittingIn(Cluster cluster) {
        return all().filter(group -> !group.kind.overQuota())
                .flatMap(group -> group.firstFittingIn(cluster).stream())
                .toList();
    }

    /** Those whose reasons are the oldest, if the fleet has changed since. */
    List<EquivalenceClass> outdated(int most) {
        return memberships.entrySet().stream()
                .limit(most)
                .filter(stay -> stay.getValue().sinceChange() < changes)
                .map(Map.Entry::getKey)
                .toList();
    }

    private void activate(UnschedulableGroup group, List<Cluster> clusters) {
        if (awake.isThrottled(group)) {
            group.startSearch(clusters, false);
            return;
        }
        awake.remove(group);
        if (group.startSearch(
                clusters,
                !group.isCostly() && countIn(group.kind.namespace()) <= UnschedulableWorkloads.MAX_FREE_RETRIES)) {
            awake.add(group);
        }
    }

    private Stream<UnschedulableGroup> all() {
        return byNamespace.values().stream().flatMap(shelves -> shelves.values().stream());
    }
}
