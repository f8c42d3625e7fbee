package dev.federation.server.core.scheduling.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.fit.Ledger;
import dev.federation.server.core.scheduling.fit.QueueingHints;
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
 * every cluster, so that their reasons are always current. The rest go on {@link UnschedulableGroups}, if they can.
 */
final class UnschedulableWorkloads {
    /** With more watched lines or more shelves than this, a namespace is charged for even its cheap retries. */
    static final int MAX_FREE_RETRIES = 40;

    private final TimeBudget budget;
    private final ActiveQueue awake;
    private final UnschedulableGroups groups;
    private final Function<String, Optional<Cluster>> fleet;
    private final int maxWatched;

    /** By namespace. They stay in here while they are awake, since their rejections do. */
    private final Map<String, Set<EquivalenceClass>> watched = new LinkedHashMap<>();

    /** Those of them that a shelf could take. */
    private final Set<EquivalenceClass> watchedGroupable = new HashSet<>();

    /** By namespace: the watched lines that wait for its quota, and so for no cluster. */
    private final Map<String, Set<EquivalenceClass>> overQuota = new HashMap<>();

    /** By namespace: the lines that wait for clusters, and have a second revision that may wait for its quota. */
    private final Map<String, Set<EquivalenceClass>> withFallback = new HashMap<>();

    /** By cluster name: the kinds of rejection that are in doubt. */
    private final Map<String, Set<Rejection.Cause>> events = new HashMap<>();

    /** By namespace: the doubts that wait for its time budget, since it has so much that they could wake. */
    private final Map<String, Map<String, Set<Rejection.Cause>>> postponed = new LinkedHashMap<>();

    /** The namespaces whose doubts were looked at more recently than anything that rests there was tried. */
    private final Set<String> justScanned = new HashSet<>();

    private final Set<String> changedQuotas = new LinkedHashSet<>();

    UnschedulableWorkloads(
            ActiveQueue awake,
            UnschedulableGroups groups,
            Function<String, Optional<Cluster>> fleet,
            TimeBudget budget,
            int maxWatched) {
        this.budget = budget;
        this.awake = awake;
        this.groups = groups;
        this.fleet = fleet;
        this.maxWatched = maxWatched;
    }

    boolean hasEvents() {
        return !events.isEmpty() || !changedQuotas.isEmpty();
    }

    Stream<EquivalenceClass> watched() {
        return watched.values().stream().flatMap(Set::stream);
    }

    /** The namespaces whose doubts wait for their time budget, to be read only. */
    Set<String> postponedNamespaces() {
        return postponed.keySet();
    }

    /** Whether trying it again is charged to its namespace. */
    boolean isCharged(QueueItem item) {
        if (item instanceof EquivalenceClass line) {
            return line.costly || (line.tried && isCrowded(line.namespace()) && !UnschedulableGroup.canTake(line));
        }
        return ((UnschedulableGroup) item).isCostly() || groups.countIn(item.namespace()) > MAX_FREE_RETRIES;
    }

    /** The line is to hear of changes, as one that is parked does. */
    void watch(EquivalenceClass line) {
        watchedIn(line.namespace()).add(line);
    }

    /** The line has been parked by a decision of several turns, and these are the changes in between. */
    void catchUp(EquivalenceClass line, Map<String, Set<Rejection.Cause>> missed) {
        if (groups.holds(line)) {
            List<Cluster> changed = missed.keySet().stream()
                    .map(fleet)
                    .flatMap(Optional::stream)
                    .toList();
            if (!changed.isEmpty()) {
                groups.roomChanged(line.namespace(), changed);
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
                activateAffected(line, cluster, causes, ledgerOf(cluster));
            }
        });
    }

    boolean isOverQuota(EquivalenceClass line) {
        return overQuota.getOrDefault(line.namespace(), Set.of()).contains(line);
    }

    /** Puts the line to sleep. */
    void park(EquivalenceClass line, boolean forQuota) {
        awake.remove(line);
        boolean byChoice = UnschedulableGroup.canTake(line);
        if (byChoice && !watchedGroupable.contains(line) && watchedGroupable.size() >= maxWatched) {
            forget(line);
            groups.put(line, forQuota);
            return;
        }
        watch(line);
        if (byChoice) {
            watchedGroupable.add(line);
        }
        if (forQuota || line.first().otherwise() != null) {
            (forQuota ? overQuota : withFallback)
                    .computeIfAbsent(line.namespace(), unused -> new LinkedHashSet<>())
                    .add(line);
        }
    }

    /** The line is about to be decided. */
    void stopWaitingForQuota(EquivalenceClass line) {
        for (Map<String, Set<EquivalenceClass>> waiting : List.of(overQuota, withFallback)) {
            waiting.computeIfPresent(
                    line.namespace(), (unused, over) -> over.remove(line) && over.isEmpty() ? null : over);
        }
    }

    /** The line has no tickets left, or goes on a shelf. */
    void forget(EquivalenceClass line) {
        watched.computeIfPresent(line.namespace(), (unused, all) -> all.remove(line) && all.isEmpty() ? null : all);
        watchedGroupable.remove(line);
        stopWaitingForQuota(line);
    }

    void onClusterEvent(String cluster, Rejection.Cause... causes) {
        if (!watched.isEmpty() || !groups.isEmpty()) {
            Collections.addAll(
                    events.computeIfAbsent(cluster, unused -> EnumSet.noneOf(Rejection.Cause.class)), causes);
        }
    }

    void onQuotaEvent(String namespace) {
        requireNonNullElse(overQuota.remove(namespace), Set.<EquivalenceClass>of())
                .forEach(awake::add);
        requireNonNullElse(withFallback.remove(namespace), Set.<EquivalenceClass>of())
                .forEach(awake::add);
        if (!groups.isEmpty()) {
            changedQuotas.add(namespace);
        }
    }

    /** Wakes what the doubts are about. */
    void activateAffected() {
        if (!groups.isEmpty()) {
            changedQuotas.forEach(groups::quotaChanged);
        }
        if (!events.isEmpty()) {
            Set<String> namespaces = new LinkedHashSet<>(watched.keySet());
            namespaces.addAll(groups.namespaces());
            for (String namespace : namespaces) {
                if (isCrowded(namespace) || groups.countIn(namespace) > MAX_FREE_RETRIES) {
                    events.forEach((cluster, causes) ->
                            add(postponed.computeIfAbsent(namespace, unused -> new HashMap<>()), cluster, causes));
                } else {
                    activateAffected(namespace, events);
                }
            }
        }
        dropEvents();
        justScanned.retainAll(awake.throttledNamespaces());
        for (String namespace : List.copyOf(postponed.keySet())) {
            // Looking at doubts takes turns with trying what they woke, or steady changes would use up the whole
            // budget.
            if (budget.allows(namespace) && justScanned.add(namespace)) {
                budget.charged(namespace, () -> {
                    activateAffected(namespace, requireNonNull(postponed.remove(namespace)));
                    return namespace;
                });
            }
        }
    }

    /** Something that rested in the namespace has been tried. */
    void retried(String namespace) {
        justScanned.remove(namespace);
    }

    void dropEvents() {
        events.clear();
        changedQuotas.clear();
    }

    private boolean isCrowded(String namespace) {
        return watched.getOrDefault(namespace, Set.of()).size() > MAX_FREE_RETRIES;
    }

    private Set<EquivalenceClass> watchedIn(String namespace) {
        return watched.computeIfAbsent(namespace, unused -> new LinkedHashSet<>());
    }

    private static void add(Map<String, Set<Rejection.Cause>> doubts, String cluster, Set<Rejection.Cause> causes) {
        doubts.computeIfAbsent(cluster, unused -> EnumSet.noneOf(Rejection.Cause.class))
                .addAll(causes);
    }

    private Optional<Ledger> ledgerOf(String cluster) {
        return fleet.apply(cluster).map(Cluster::ledger);
    }

    private void activateAffected(String namespace, Map<String, Set<Rejection.Cause>> doubted) {
        List<Cluster> roomier = new ArrayList<>();
        doubted.forEach((cluster, causes) -> {
            Optional<Ledger> ledger = ledgerOf(cluster);
            watched.getOrDefault(namespace, Set.of()).forEach(line -> activateAffected(line, cluster, causes, ledger));
            if (causes.contains(Rejection.Cause.NODES)) {
                fleet.apply(cluster).ifPresent(roomier::add);
            }
        });
        if (!roomier.isEmpty()) {
            groups.roomChanged(namespace, roomier);
        }
    }

    /** Whether the line lacks room in the cluster, and nothing has happened there since that could give it any. */
    private static boolean isUnaffected(
            EquivalenceClass line, String cluster, Set<Rejection.Cause> causes, Optional<Ledger> ledger) {
        QueueingHints.Mark mark = line.marks.get(cluster);
        return mark != null
                && !causes.contains(Rejection.Cause.CLUSTER)
                && line.lacksRoomIn(cluster)
                && !line.waitsForItsClaims()
                && ledger.filter(known -> !known.queueingHints().couldHelp(mark))
                        .isPresent();
    }

    private void activateAffected(
            EquivalenceClass line, String cluster, Set<Rejection.Cause> causes, Optional<Ledger> ledger) {
        if (line.paused != null) {
            add(line.paused.events(), cluster, causes);
            return;
        }
        if (isUnaffected(line, cluster, causes, ledger)) {
            return;
        }
        // Only a change of the cluster as a whole bears on what a ticket would cost.
        if (isOverQuota(line) && !causes.contains(Rejection.Cause.CLUSTER)) {
            return;
        }
        // Service affinity looks across the fleet, so what happens to peers in one cluster bears on all.
        boolean peersMoved = causes.contains(Rejection.Cause.PEERS)
                && !line.key.placement().serviceAffinity().isEmpty();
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
