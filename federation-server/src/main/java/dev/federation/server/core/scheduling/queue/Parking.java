package dev.federation.server.core.scheduling.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.fit.ChangeLog;
import dev.federation.server.core.scheduling.fit.Ledger;
import dev.federation.server.core.scheduling.fleet.Cluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The lines that fit nowhere, and what wakes them. The first few are watched one by one, each with its rejection by
 * every cluster, so that their reasons are always current. The rest go on {@link Shelves}, if they can.
 */
final class Parking {
    /** With more watched lines or more shelves than this, a namespace is charged for even its cheap retries. */
    static final int CROWD = 40;

    private final TimeBudget budget;
    private final Turns awake;
    private final Shelves shelves;
    private final Function<String, Optional<Cluster>> fleet;
    private final int mostWatched;

    /** By namespace. They stay in here while they are awake, since their rejections do. */
    private final Map<String, Set<Line>> watched = new LinkedHashMap<>();

    /** Those of them that a shelf could take. */
    private final Set<Line> watchedByChoice = new HashSet<>();

    /** By namespace: the watched lines that wait for its quota, and so for no cluster. */
    private final Map<String, Set<Line>> overQuota = new HashMap<>();

    /** By namespace: the lines that wait for clusters, and have a second revision that may wait for its quota. */
    private final Map<String, Set<Line>> twofold = new HashMap<>();

    /** By cluster name: the kinds of rejection that are in doubt. */
    private final Map<String, Set<Rejection.Cause>> doubts = new HashMap<>();

    /** By namespace: the doubts that wait for its time budget, since it has so much that they could wake. */
    private final Map<String, Map<String, Set<Rejection.Cause>>> postponed = new LinkedHashMap<>();

    /** The namespaces whose doubts were looked at more recently than anything that rests there was tried. */
    private final Set<String> justScanned = new HashSet<>();

    private final Set<String> changedQuotas = new LinkedHashSet<>();

    Parking(
            Turns awake,
            Shelves shelves,
            Function<String, Optional<Cluster>> fleet,
            TimeBudget budget,
            int mostWatched) {
        this.budget = budget;
        this.awake = awake;
        this.shelves = shelves;
        this.fleet = fleet;
        this.mostWatched = mostWatched;
    }

    boolean hasDoubts() {
        return !doubts.isEmpty() || !changedQuotas.isEmpty();
    }

    Stream<Line> watched() {
        return watched.values().stream().flatMap(Set::stream);
    }

    /** The namespaces whose doubts wait for their time budget, to be read only. */
    Set<String> postponedNamespaces() {
        return postponed.keySet();
    }

    /** Whether trying it again is charged to its namespace. */
    boolean isCharged(Turn turn) {
        if (turn instanceof Line line) {
            return line.costly || (line.tried && isCrowded(line.namespace()) && !Shelf.canTake(line));
        }
        return ((Shelf) turn).isCostly() || shelves.countIn(turn.namespace()) > CROWD;
    }

    /** The line is to hear of changes, as one that is parked does. */
    void watch(Line line) {
        watchedIn(line.namespace()).add(line);
    }

    /** The line has been parked by a decision of several turns, and these are the changes in between. */
    void catchUp(Line line, Map<String, Set<Rejection.Cause>> missed) {
        if (shelves.holds(line)) {
            List<Cluster> changed = missed.keySet().stream()
                    .map(fleet)
                    .flatMap(Optional::stream)
                    .toList();
            if (!changed.isEmpty()) {
                shelves.roomChanged(line.namespace(), changed);
            }
            return;
        }
        missed.forEach((cluster, causes) -> {
            Rejection rejection = line.rejections.get(cluster);
            // Its fits there have contradicted each other.
            if (Rejection.NOT_ASKED.equals(rejection) && line.marks.containsKey(cluster)) {
                line.rejections.remove(cluster);
                awake.add(line);
            } else {
                rouse(line, cluster, causes, ledgerOf(cluster));
            }
        });
    }

    boolean isOverQuota(Line line) {
        return overQuota.getOrDefault(line.namespace(), Set.of()).contains(line);
    }

    /** Puts the line to sleep. */
    void park(Line line, boolean forQuota) {
        awake.remove(line);
        boolean byChoice = Shelf.canTake(line);
        if (byChoice && !watchedByChoice.contains(line) && watchedByChoice.size() >= mostWatched) {
            forget(line);
            shelves.put(line, forQuota);
            return;
        }
        watch(line);
        if (byChoice) {
            watchedByChoice.add(line);
        }
        if (forQuota || line.first().otherwise() != null) {
            (forQuota ? overQuota : twofold)
                    .computeIfAbsent(line.namespace(), unused -> new LinkedHashSet<>())
                    .add(line);
        }
    }

    /** The line is about to be decided. */
    void stopWaitingForQuota(Line line) {
        for (Map<String, Set<Line>> waiting : List.of(overQuota, twofold)) {
            waiting.computeIfPresent(
                    line.namespace(), (unused, over) -> over.remove(line) && over.isEmpty() ? null : over);
        }
    }

    /** The line has no tickets left, or goes on a shelf. */
    void forget(Line line) {
        watched.computeIfPresent(line.namespace(), (unused, all) -> all.remove(line) && all.isEmpty() ? null : all);
        watchedByChoice.remove(line);
        stopWaitingForQuota(line);
    }

    void doubt(String cluster, Rejection.Cause... causes) {
        if (!watched.isEmpty() || !shelves.isEmpty()) {
            Collections.addAll(
                    doubts.computeIfAbsent(cluster, unused -> EnumSet.noneOf(Rejection.Cause.class)), causes);
        }
    }

    void doubtQuota(String namespace) {
        requireNonNullElse(overQuota.remove(namespace), Set.<Line>of()).forEach(awake::add);
        requireNonNullElse(twofold.remove(namespace), Set.<Line>of()).forEach(awake::add);
        if (!shelves.isEmpty()) {
            changedQuotas.add(namespace);
        }
    }

    /** Wakes what the doubts are about. */
    void rouse() {
        if (!shelves.isEmpty()) {
            changedQuotas.forEach(shelves::quotaChanged);
        }
        if (!doubts.isEmpty()) {
            Set<String> namespaces = new LinkedHashSet<>(watched.keySet());
            namespaces.addAll(shelves.namespaces());
            for (String namespace : namespaces) {
                if (isCrowded(namespace) || shelves.countIn(namespace) > CROWD) {
                    doubts.forEach((cluster, causes) ->
                            add(postponed.computeIfAbsent(namespace, unused -> new HashMap<>()), cluster, causes));
                } else {
                    rouse(namespace, doubts);
                }
            }
        }
        dropDoubts();
        justScanned.retainAll(awake.restingNamespaces());
        for (String namespace : List.copyOf(postponed.keySet())) {
            // Looking at doubts takes turns with trying what they woke, or steady changes would use up the whole
            // budget.
            if (budget.allows(namespace) && justScanned.add(namespace)) {
                budget.charged(namespace, () -> {
                    rouse(namespace, requireNonNull(postponed.remove(namespace)));
                    return namespace;
                });
            }
        }
    }

    /** Something that rested in the namespace has been tried. */
    void retried(String namespace) {
        justScanned.remove(namespace);
    }

    void dropDoubts() {
        doubts.clear();
        changedQuotas.clear();
    }

    private boolean isCrowded(String namespace) {
        return watched.getOrDefault(namespace, Set.of()).size() > CROWD;
    }

    private Set<Line> watchedIn(String namespace) {
        return watched.computeIfAbsent(namespace, unused -> new LinkedHashSet<>());
    }

    private static void add(Map<String, Set<Rejection.Cause>> doubts, String cluster, Set<Rejection.Cause> causes) {
        doubts.computeIfAbsent(cluster, unused -> EnumSet.noneOf(Rejection.Cause.class))
                .addAll(causes);
    }

    private Optional<Ledger> ledgerOf(String cluster) {
        return fleet.apply(cluster).map(Cluster::ledger);
    }

    private void rouse(String namespace, Map<String, Set<Rejection.Cause>> doubted) {
        List<Cluster> roomier = new ArrayList<>();
        doubted.forEach((cluster, causes) -> {
            Optional<Ledger> ledger = ledgerOf(cluster);
            watched.getOrDefault(namespace, Set.of()).forEach(line -> rouse(line, cluster, causes, ledger));
            if (causes.contains(Rejection.Cause.NODES)) {
                fleet.apply(cluster).ifPresent(roomier::add);
            }
        });
        if (!roomier.isEmpty()) {
            shelves.roomChanged(namespace, roomier);
        }
    }

    /** Whether the line lacks room in the cluster, and nothing has happened there since that could give it any. */
    private static boolean isUnmoved(Line line, String cluster, Set<Rejection.Cause> causes, Optional<Ledger> ledger) {
        ChangeLog.Mark mark = line.marks.get(cluster);
        return mark != null
                && !causes.contains(Rejection.Cause.CLUSTER)
                && line.lacksRoomIn(cluster)
                && !line.waitsForItsClaims()
                && ledger.filter(known -> !known.changes().couldHelp(mark)).isPresent();
    }

    private void rouse(Line line, String cluster, Set<Rejection.Cause> causes, Optional<Ledger> ledger) {
        if (line.unfinished != null) {
            add(line.unfinished.doubts(), cluster, causes);
            return;
        }
        if (isUnmoved(line, cluster, causes, ledger)) {
            return;
        }
        // Only a change of the cluster as a whole bears on what a ticket would cost.
        if (isOverQuota(line) && !causes.contains(Rejection.Cause.CLUSTER)) {
            return;
        }
        // Service affinity looks across the fleet, so what happens to peers in one cluster bears on all.
        boolean peersMoved = causes.contains(Rejection.Cause.PEERS)
                && !line.likeness.placement().serviceAffinity().isEmpty();
        if (peersMoved && line.rejections.values().removeIf(known -> known.cause() == Rejection.Cause.PEERS)) {
            awake.add(line);
        }
        if (line.waitsForItsClaims()) {
            line.rejections.values().removeIf(known -> known.cause() == Rejection.Cause.CLAIMS);
            awake.add(line);
        }
        Rejection rejection = line.rejections.get(cluster);
        if (rejection == null || causes.contains(rejection.cause())) {
            line.rejections.remove(cluster);
            awake.add(line);
        }
    }
}
