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
 * The parked equivalence classes, which fit nowhere, and the events that activate them again. The first few are
 * <em>watched</em>: each keeps its rejection by every cluster, so its message is always current. The rest go into
 * {@link UnschedulableGroups} where possible.
 */
final class UnschedulableWorkloads {
    /** If a namespace has more watched classes or groups than this, even its cheap retries use its time budget. */
    static final int MAX_FREE_RETRIES = 40;

    private final TimeBudget budget;
    private final ActiveQueue active;
    private final UnschedulableGroups groups;
    private final Function<String, Optional<Cluster>> fleet;
    private final int maxWatched;

    /** By namespace. A class stays here while it is active, because its rejections are kept too. */
    private final Map<String, Set<EquivalenceClass>> watched = new LinkedHashMap<>();

    /** The watched classes that could be in a group instead. */
    private final Set<EquivalenceClass> watchedGroupable = new HashSet<>();

    /** By namespace: the watched classes that wait for its quota, and so for no cluster. */
    private final Map<String, Set<EquivalenceClass>> overQuota = new HashMap<>();

    /** By namespace: the classes that wait for clusters, and whose fallback revision may wait for the quota. */
    private final Map<String, Set<EquivalenceClass>> withFallback = new HashMap<>();

    /** By cluster name: the causes of rejection that unhandled events may have removed. */
    private final Map<String, Set<Rejection.Cause>> events = new HashMap<>();

    /** By namespace: the events that wait for its time budget, because they could activate so much of its work. */
    private final Map<String, Map<String, Set<Rejection.Cause>>> postponed = new LinkedHashMap<>();

    /** The namespaces whose events have been handled since any of their throttled items was last tried. */
    private final Set<String> justScanned = new HashSet<>();

    private final Set<String> changedQuotas = new LinkedHashSet<>();

    UnschedulableWorkloads(
            ActiveQueue active,
            UnschedulableGroups groups,
            Function<String, Optional<Cluster>> fleet,
            TimeBudget budget,
            int maxWatched) {
        this.budget = budget;
        this.active = active;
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

    /** The namespaces whose events wait for their time budget, to be read only. */
    Set<String> postponedNamespaces() {
        return postponed.keySet();
    }

    /** Whether retrying the item is charged to its namespace's time budget. */
    boolean isCharged(QueueItem item) {
        if (item instanceof EquivalenceClass eqClass) {
            return eqClass.costly
                    || (eqClass.tried && isCrowded(eqClass.namespace()) && !UnschedulableGroup.canTake(eqClass));
        }
        return ((UnschedulableGroup) item).isCostly() || groups.countIn(item.namespace()) > MAX_FREE_RETRIES;
    }

    /** Subscribes the class to events, as if it were parked. */
    void watch(EquivalenceClass eqClass) {
        watchedIn(eqClass.namespace()).add(eqClass);
    }

    /** Applies the events that the class missed while its decision was paused. */
    void catchUp(EquivalenceClass eqClass, Map<String, Set<Rejection.Cause>> missed) {
        if (groups.holds(eqClass)) {
            List<Cluster> changed = missed.keySet().stream()
                    .map(fleet)
                    .flatMap(Optional::stream)
                    .toList();
            if (!changed.isEmpty()) {
                groups.roomChanged(eqClass.namespace(), changed);
            }
            return;
        }
        missed.forEach((cluster, causes) -> {
            Rejection rejection = eqClass.rejections.get(cluster);
            // The cluster changed between the decision's fits, so they contradict each other.
            if (Rejection.NOT_ASKED.equals(rejection) && eqClass.marks.containsKey(cluster)) {
                eqClass.rejections.remove(cluster);
                active.add(eqClass);
            } else {
                activateAffected(eqClass, cluster, causes, ledgerOf(cluster));
            }
        });
    }

    boolean isOverQuota(EquivalenceClass eqClass) {
        return overQuota.getOrDefault(eqClass.namespace(), Set.of()).contains(eqClass);
    }

    /** Takes the class out of the active queue until an event could help it. */
    void park(EquivalenceClass eqClass, boolean forQuota) {
        active.remove(eqClass);
        boolean groupable = UnschedulableGroup.canTake(eqClass);
        if (groupable && !watchedGroupable.contains(eqClass) && watchedGroupable.size() >= maxWatched) {
            forget(eqClass);
            groups.put(eqClass, forQuota);
            return;
        }
        watch(eqClass);
        if (groupable) {
            watchedGroupable.add(eqClass);
        }
        if (forQuota || eqClass.first().otherwise() != null) {
            (forQuota ? overQuota : withFallback)
                    .computeIfAbsent(eqClass.namespace(), unused -> new LinkedHashSet<>())
                    .add(eqClass);
        }
    }

    /** Call it before the class is decided again. */
    void stopWaitingForQuota(EquivalenceClass eqClass) {
        for (Map<String, Set<EquivalenceClass>> waiting : List.of(overQuota, withFallback)) {
            waiting.computeIfPresent(
                    eqClass.namespace(), (unused, over) -> over.remove(eqClass) && over.isEmpty() ? null : over);
        }
    }

    /** Stops watching a class that has become empty, or that joins a group. */
    void forget(EquivalenceClass eqClass) {
        watched.computeIfPresent(
                eqClass.namespace(), (unused, all) -> all.remove(eqClass) && all.isEmpty() ? null : all);
        watchedGroupable.remove(eqClass);
        stopWaitingForQuota(eqClass);
    }

    void onClusterEvent(String cluster, Rejection.Cause... causes) {
        if (!watched.isEmpty() || !groups.isEmpty()) {
            Collections.addAll(
                    events.computeIfAbsent(cluster, unused -> EnumSet.noneOf(Rejection.Cause.class)), causes);
        }
    }

    void onQuotaEvent(String namespace) {
        requireNonNullElse(overQuota.remove(namespace), Set.<EquivalenceClass>of())
                .forEach(active::add);
        requireNonNullElse(withFallback.remove(namespace), Set.<EquivalenceClass>of())
                .forEach(active::add);
        if (!groups.isEmpty()) {
            changedQuotas.add(namespace);
        }
    }

    /** Activates the classes and groups that the recorded events could help. */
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
        justScanned.retainAll(active.throttledNamespaces());
        for (String namespace : List.copyOf(postponed.keySet())) {
            // Alternate between handling events and trying what they activated. Otherwise a steady stream of events
            // would use up the whole budget.
            if (budget.allows(namespace) && justScanned.add(namespace)) {
                budget.charged(namespace, () -> {
                    activateAffected(namespace, requireNonNull(postponed.remove(namespace)));
                    return namespace;
                });
            }
        }
    }

    /** Records that a throttled item of the namespace has been tried. */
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

    private static void add(Map<String, Set<Rejection.Cause>> events, String cluster, Set<Rejection.Cause> causes) {
        events.computeIfAbsent(cluster, unused -> EnumSet.noneOf(Rejection.Cause.class))
                .addAll(causes);
    }

    private Optional<Ledger> ledgerOf(String cluster) {
        return fleet.apply(cluster).map(Cluster::ledger);
    }

    private void activateAffected(String namespace, Map<String, Set<Rejection.Cause>> changes) {
        List<Cluster> roomier = new ArrayList<>();
        changes.forEach((cluster, causes) -> {
            Optional<Ledger> ledger = ledgerOf(cluster);
            watched.getOrDefault(namespace, Set.of())
                    .forEach(eqClass -> QueueFailure.blame(eqClass.first().id(), () -> {
                        activateAffected(eqClass, cluster, causes, ledger);
                        return eqClass;
                    }));
            if (causes.contains(Rejection.Cause.NODES)) {
                fleet.apply(cluster).ifPresent(roomier::add);
            }
        });
        if (!roomier.isEmpty()) {
            groups.roomChanged(namespace, roomier);
        }
    }

    /** Whether the class lacks room in the cluster, and nothing has happened there since that could give it any. */
    private static boolean isUnaffected(
            EquivalenceClass eqClass, String cluster, Set<Rejection.Cause> causes, Optional<Ledger> ledger) {
        QueueingHints.Mark mark = eqClass.marks.get(cluster);
        return mark != null
                && !causes.contains(Rejection.Cause.CLUSTER)
                && eqClass.lacksRoomIn(cluster)
                && !eqClass.waitsForItsClaims()
                && ledger.filter(known -> !known.queueingHints().couldHelp(mark))
                        .isPresent();
    }

    private void activateAffected(
            EquivalenceClass eqClass, String cluster, Set<Rejection.Cause> causes, Optional<Ledger> ledger) {
        if (eqClass.paused != null) {
            add(eqClass.paused.events(), cluster, causes);
            return;
        }
        if (isUnaffected(eqClass, cluster, causes, ledger)) {
            return;
        }
        // Only a change of the cluster as a whole affects what a workload would cost against its quota.
        if (isOverQuota(eqClass) && !causes.contains(Rejection.Cause.CLUSTER)) {
            return;
        }
        // Service affinity looks across the fleet, so a change of peers in one cluster affects all clusters.
        boolean peersMoved = causes.contains(Rejection.Cause.PEERS)
                && !eqClass.key.placement().serviceAffinity().isEmpty();
        if (peersMoved && eqClass.rejections.values().removeIf(known -> known.cause() == Rejection.Cause.PEERS)) {
            active.add(eqClass);
        }
        if (eqClass.waitsForItsClaims()) {
            eqClass.rejections.values().removeIf(known -> known.cause() == Rejection.Cause.CLAIMS);
            active.add(eqClass);
        }
        Rejection rejection = eqClass.rejections.get(cluster);
        if (rejection == null || causes.contains(rejection.cause())) {
            eqClass.rejections.remove(cluster);
            active.add(eqClass);
        }
    }
}
