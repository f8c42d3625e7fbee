package dev.federation.server.scheduling.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.fleet.Cluster;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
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

    private final Turns awake;
    private final Shelves shelves;
    private final Function<String, Optional<Cluster>> fleet;
    private final int mostWatched;

    /** They stay in here while they are awake, since their rejections do. */
    private final Set<Line> watched = new LinkedHashSet<>();

    /** Those of them that a shelf could take. */
    private final Set<Line> watchedByChoice = new HashSet<>();

    /** By namespace: the watched lines that wait for its quota, and so for no cluster. */
    private final Map<String, Set<Line>> overQuota = new HashMap<>();

    /** By namespace: the lines that wait for clusters, and have a second revision that may wait for its quota. */
    private final Map<String, Set<Line>> twofold = new HashMap<>();

    /** By cluster name: the kinds of rejection that are in doubt. */
    private final Map<String, Set<Rejection.Cause>> doubts = new HashMap<>();

    private final Set<String> changedQuotas = new LinkedHashSet<>();

    Parking(Turns awake, Shelves shelves, Function<String, Optional<Cluster>> fleet, int mostWatched) {
        this.awake = awake;
        this.shelves = shelves;
        this.fleet = fleet;
        this.mostWatched = mostWatched;
    }

    boolean hasDoubts() {
        return !doubts.isEmpty() || !changedQuotas.isEmpty();
    }

    Stream<Line> watched() {
        return watched.stream();
    }

    boolean isOverQuota(Line line) {
        return overQuota.getOrDefault(line.namespace(), Set.of()).contains(line);
    }

    /** Puts the line to sleep. */
    void park(Line line, boolean forQuota) {
        awake.remove(line);
        boolean byChoice = Shelf.canTake(line);
        if (byChoice && !watched.contains(line) && watchedByChoice.size() >= mostWatched) {
            shelves.put(line, forQuota);
            return;
        }
        watched.add(line);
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

    /** The line has no tickets left. */
    void forget(Line line) {
        watched.remove(line);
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
        doubts.forEach((cluster, causes) -> watched.forEach(line -> rouse(line, cluster, causes)));
        if (!shelves.isEmpty()) {
            changedQuotas.forEach(shelves::quotaChanged);
            List<String> roomier = doubts.keySet().stream()
                    .filter(cluster -> requireNonNull(doubts.get(cluster)).contains(Rejection.Cause.NODES))
                    .toList();
            if (!roomier.isEmpty()) {
                shelves.roomChanged(
                        roomier.stream().map(fleet).flatMap(Optional::stream).toList());
            }
        }
        dropDoubts();
    }

    void dropDoubts() {
        doubts.clear();
        changedQuotas.clear();
    }

    private void rouse(Line line, String cluster, Set<Rejection.Cause> causes) {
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
        Rejection rejection = line.rejections.get(cluster);
        if (rejection == null || causes.contains(rejection.cause())) {
            line.rejections.remove(cluster);
            awake.add(line);
        }
    }
}
