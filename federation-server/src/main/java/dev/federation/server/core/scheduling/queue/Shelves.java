package dev.federation.server.core.scheduling.queue;

import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Holds the parked lines of a long queue, so that a change costs the same however many there are. */
final class Shelves {

    private final Accounts accounts;
    private final Turns awake;
    private final Map<String, Map<Shelf.Kind, Shelf>> byNamespace = new LinkedHashMap<>();

    /** The longest there first. */
    private final Map<Line, Stay> stays = new LinkedHashMap<>();

    private long made;
    private long changes;

    private record Stay(Shelf shelf, long sinceChange) {}

    Shelves(Accounts accounts, Turns awake) {
        this.accounts = accounts;
        this.awake = awake;
    }

    boolean isEmpty() {
        return stays.isEmpty();
    }

    /** The namespaces that have shelves, to be read only. */
    Set<String> namespaces() {
        return byNamespace.keySet();
    }

    int countIn(String namespace) {
        return byNamespace.getOrDefault(namespace, Map.of()).size();
    }

    boolean holds(Line line) {
        return stays.containsKey(line);
    }

    /** Its rejections are forgotten: one for each line and cluster would fill the heap. */
    void put(Line line, boolean overQuota) {
        Shelf shelf = byNamespace
                .computeIfAbsent(line.namespace(), unused -> new LinkedHashMap<>())
                .computeIfAbsent(Shelf.Kind.of(line, overQuota), kind -> new Shelf(kind, ++made, line, accounts));
        shelf.add(line);
        line.rejections.clear();
        line.marks.clear();
        stays.put(line, new Stay(shelf, changes));
    }

    /** Returns whether it was on a shelf. */
    boolean takeOff(Line line) {
        Stay stay = stays.remove(line);
        if (stay == null) {
            return false;
        }
        Shelf shelf = stay.shelf();
        shelf.remove(line);
        if (shelf.isEmpty()) {
            awake.remove(shelf);
            byNamespace.computeIfPresent(
                    line.namespace(), (unused, all) -> all.remove(shelf.kind, shelf) && all.isEmpty() ? null : all);
        }
        return true;
    }

    /** These clusters may have more room, or other rules. */
    void roomChanged(String namespace, List<Cluster> clusters) {
        changes++;
        byNamespace.getOrDefault(namespace, Map.of()).values().stream()
                .filter(shelf -> !shelf.kind.overQuota())
                .forEach(shelf -> wake(shelf, clusters));
    }

    void quotaChanged(String namespace) {
        changes++;
        byNamespace.getOrDefault(namespace, Map.of()).values().stream()
                .filter(shelf -> shelf.kind.overQuota())
                .forEach(shelf -> wake(shelf, List.of()));
    }

    /** A shelf's turn. The line that may fit is taken off only if the turn is really its own. */
    Optional<Line> serve(Shelf shelf) {
        QueuedWorkload place = shelf.first();
        awake.remove(shelf);
        Optional<Line> found = shelf.search();
        Optional<Line> due = found.filter(line -> Turn.OF_TICKETS.compare(line.first(), place) == 0);
        due.ifPresent(this::takeOff);
        if (due.isPresent() ? shelf.passOn() : found.isPresent()) {
            awake.add(shelf);
        }
        return due;
    }

    /** On each shelf that waits for room, the first that may fit the cluster as it is now. */
    List<Line> frontsIn(Cluster cluster) {
        return all().filter(shelf -> !shelf.kind.overQuota())
                .flatMap(shelf -> shelf.frontIn(cluster).stream())
                .toList();
    }

    /** Those whose reasons are the oldest, if the fleet has changed since. */
    List<Line> outdated(int most) {
        return stays.entrySet().stream()
                .limit(most)
                .filter(stay -> stay.getValue().sinceChange() < changes)
                .map(Map.Entry::getKey)
                .toList();
    }

    private void wake(Shelf shelf, List<Cluster> clusters) {
        if (awake.isResting(shelf)) {
            shelf.startSearch(clusters, false);
            return;
        }
        awake.remove(shelf);
        if (shelf.startSearch(clusters, !shelf.isCostly() && countIn(shelf.kind.namespace()) <= Parking.CROWD)) {
            awake.add(shelf);
        }
    }

    private Stream<Shelf> all() {
        return byNamespace.values().stream().flatMap(shelves -> shelves.values().stream());
    }
}
