package dev.federation.server.core.scheduling.queue;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.queue.EquivalenceClasses.Entry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The revisions that are looking for clusters. A revision that fits nowhere is <em>parked</em>: it blocks nothing, and
 * is tried again only when a cluster changes in a way that could help it, and only against that cluster.
 */
public final class SchedulingQueue {
    private static final int WATCHED_CLASSES = 32;

    private final NamespaceQuotas quotas;
    private final Supplier<Resources> fleet;
    private final Function<String, Optional<Cluster>> clusters;
    private final TimeBudget budget;
    private final int watchedClasses;
    private EquivalenceClasses classes;
    private ActiveQueue active;
    private UnschedulableGroups groups;
    private UnschedulableWorkloads unschedulable;
    private @Nullable Resources capacity;

    /** Makes the decisions and receives their outcomes. It may offer, withdraw and wake while it handles an outcome. */
    public interface Listener {
        /**
         * Skips clusters that are known to reject the workload. May throw {@link CycleState.Paused}. If it withdraws
         * the workload, its decision is ignored.
         */
        Decision decide(QueuedWorkload workload, Predicate<Cluster> untried, CycleState cycle);

        /** The workload has left the queue. Its room must be in the ledger when this returns. */
        void placed(QueuedWorkload workload, Decision decision);

        /** The reason is null for a duplicated or divided bundle that has all it can ask for now. */
        void parked(UUID workload, @Nullable String why);

        void overQuota(UUID workload, String why);
    }

    /** {@code fleet} supplies the sum of all clusters' resources, against which namespaces' shares are measured. */
    public SchedulingQueue(
            NamespaceQuotas quotas,
            Supplier<Resources> fleet,
            Function<String, Optional<Cluster>> clusters,
            TimeBudget budget) {
        this(quotas, fleet, clusters, budget, WATCHED_CLASSES);
    }

    SchedulingQueue(
            NamespaceQuotas quotas,
            Supplier<Resources> fleet,
            Function<String, Optional<Cluster>> clusters,
            TimeBudget budget,
            int watchedClasses) {
        this.quotas = quotas;
        this.fleet = fleet;
        this.clusters = clusters;
        this.budget = budget;
        this.watchedClasses = watchedClasses;
        clear();
    }

    private void clear() {
        active = new ActiveQueue(quotas);
        groups = new UnschedulableGroups(quotas, active);
        unschedulable = new UnschedulableWorkloads(active, groups, clusters, budget, watchedClasses);
        classes = new EquivalenceClasses(active, groups, unschedulable);
    }

    /** Whether {@link #drain} has anything to do. */
    public boolean hasWork() {
        return !active.isEmpty()
                || unschedulable.hasEvents()
                || shortestBackoff().filter(Duration::isZero).isPresent();
    }

    /** How long until some throttled work may run again; empty if none is waiting for a time budget. */
    public Optional<Duration> shortestBackoff() {
        return Stream.concat(active.throttledNamespaces().stream(), unschedulable.postponedNamespaces().stream())
                .map(budget::backoffOf)
                .min(Comparator.naturalOrder());
    }

    /** Whether retrying the workload is charged to its namespace's time budget. */
    public boolean isCharged(UUID id) {
        Entry entry = classes.entryOf(id);
        return entry != null && unschedulable.isCharged(entry.eqClass());
    }

    /** Adds the workload, or replaces an earlier form of it. If this throws, the queue lacks only that workload. */
    public void offer(QueuedWorkload workload) {
        classes.add(workload);
    }

    public void withdraw(UUID id) {
        classes.remove(id);
    }

    /** The workload, if it is first in its equivalence class and waits for clusters rather than for its quota. */
    public Optional<QueuedWorkload> atFront(UUID id) {
        return Optional.ofNullable(classes.entryOf(id))
                .map(Entry::eqClass)
                .filter(eqClass -> !unschedulable.isOverQuota(eqClass))
                .map(EquivalenceClass::first)
                .filter(first -> first.id().equals(id));
    }

    /** Something about the cluster has changed that could undo rejections with these causes. */
    public void wake(String cluster, Rejection.Cause... causes) {
        unschedulable.onClusterEvent(cluster, causes);
    }

    /** The cluster is new, gone, or changed in any way. */
    public void wakeAll(String cluster) {
        wake(cluster, Rejection.Cause.values());
    }

    /** The namespace uses less, or its quota has changed. */
    public void wakeNamespace(String namespace) {
        unschedulable.onQuotaEvent(namespace);
    }

    /** Room is now kept for this workload, or no longer is. It is decided again, and gets a new message. */
    public void keptRoomChanged(UUID id) {
        Entry entry = classes.entryOf(id);
        if (entry != null) {
            entry.eqClass().toNotify.add(id);
            entry.eqClass().hadRoomKept = true;
            classes.activate(entry.eqClass());
        }
    }

    /** Activates up to {@code most} classes, only so that their messages do not go stale. */
    public void refresh(int most) {
        classes.refresh(most);
    }

    public boolean hasGroups() {
        return !groups.isEmpty();
    }

    /** From each group, the first workload that may fit the cluster as it is now. */
    public List<UUID> firstOfGroups(Cluster cluster) {
        return groups.firstFittingIn(cluster).stream()
                .map(eqClass -> eqClass.first().id())
                .toList();
    }

    /**
     * The workloads that would go before this one if the cluster had room for them, and that joined the queue no later
     * than {@code waitingSince}.
     *
     * @param grouped the only workloads in groups that are considered
     */
    public List<QueuedWorkload> overtakenBy(
            QueuedWorkload workload, String cluster, Instant waitingSince, List<UUID> grouped) {
        Entry overtaker = classes.entryOf(workload.id());
        if (overtaker == null || classes.workloadCount() == 1) {
            return List.of();
        }
        Comparator<QueueItem> order = active.order(this::capacity);
        Stream<EquivalenceClass> firsts = grouped.stream()
                .map(classes::entryOf)
                .filter(Objects::nonNull)
                .map(Entry::eqClass)
                .filter(groups::holds);
        return Stream.concat(
                        unschedulable
                                .watched()
                                .filter(eqClass -> eqClass.lacksRoomIn(cluster) || active.isThrottled(eqClass)),
                        firsts)
                .filter(eqClass -> !eqClass.first().request().since().isAfter(waitingSince))
                .filter(eqClass -> order.compare(eqClass, overtaker.eqClass()) < 0)
                .sorted(order)
                .map(EquivalenceClass::first)
                .toList();
    }

    /**
     * Places what fits and parks the rest, in at most {@code maxDecisions} decisions. Costly work that its
     * {@link TimeBudget} does not allow now is throttled, and goes after all other work.
     *
     * @throws QueueFailure after which the queue has every workload but the one to blame, each as if newly offered
     */
    public void drain(int maxDecisions, Listener listener) {
        try {
            serveActive(maxDecisions, listener);
        } catch (QueueFailure failure) {
            List<QueuedWorkload> others = classes.workloads()
                    .filter(queued -> !queued.id().equals(failure.workload()))
                    .toList();
            clear();
            others.forEach(this::offer);
            throw failure;
        }
    }

    private void serveActive(int maxDecisions, Listener listener) {
        unschedulable.activateAffected();
        capacity = null;
        int decisions = 0;
        while (decisions < maxDecisions && !active.isEmpty()) {
            QueueItem item = active.next(this::capacity);
            if (unschedulable.isCharged(item) && !mayGoFirst(item.namespace())) {
                active.throttle(item);
            } else {
                decisions += serve(item, listener);
            }
        }
        for (int retried = 0; retried < maxDecisions; retried++) {
            Optional<QueueItem> item = active.nextUnthrottled(budget::allows);
            if (item.isEmpty()) {
                break;
            }
            serve(item.get(), listener);
            unschedulable.retried(item.get().namespace());
        }
        if (classes.isEmpty()) {
            active.startOver();
        }
    }

    private boolean mayGoFirst(String namespace) {
        return !active.throttledNamespaces().contains(namespace) && budget.allows(namespace);
    }

    /** Returns how many decisions that took. */
    private int serve(QueueItem item, Listener listener) {
        if (item instanceof EquivalenceClass eqClass) {
            return QueueFailure.blame(eqClass.first().id(), () -> {
                decide(eqClass, listener);
                return 1;
            });
        }
        Supplier<Optional<EquivalenceClass>> search = () -> groups.serve((UnschedulableGroup) item);
        (unschedulable.isCharged(item) ? budget.charged(item.namespace(), search) : search.get())
                .ifPresent(active::add);
        return 0;
    }

    private void decide(EquivalenceClass eqClass, Listener listener) {
        QueuedWorkload workload = eqClass.first();
        unschedulable.stopWaitingForQuota(eqClass);
        EquivalenceClass.PausedDecision paused = eqClass.paused;
        eqClass.paused = null;
        if (paused != null && !paused.workload().equals(workload)) {
            unschedulable.catchUp(eqClass, paused.events());
            paused = null;
        }
        if (workload.otherwise() != null) {
            eqClass.rejections.clear(); // A cached rejection covers only one of the two revisions.
        }
        CycleState cycle = paused == null ? new CycleState() : paused.cycle();
        Map<String, Set<Rejection.Cause>> missed = paused == null ? new HashMap<>() : paused.events();
        Optional<Decision> decision = budget.run(
                eqClass.namespace(),
                cycle,
                eqClass.tried,
                unschedulable.isCharged(eqClass),
                () -> listener.decide(workload, cluster -> !eqClass.rejections.containsKey(cluster.name()), cycle));
        eqClass.noteCost(cycle);
        if (classes.entryOf(workload.id()) == null) {
            // The listener has withdrawn it, so the decision says nothing about the rest of its class.
            if (!eqClass.workloads.isEmpty()) {
                unschedulable.catchUp(eqClass, missed);
            }
            return;
        }
        if (decision.isEmpty()) {
            eqClass.paused = new EquivalenceClass.PausedDecision(workload, cycle, missed);
            unschedulable.watch(eqClass);
            active.throttle(eqClass);
            return;
        }
        conclude(eqClass, decision.get(), listener);
        Entry waiting = classes.entryOf(workload.id());
        if (waiting != null
                && decision.get() instanceof Decision.Unschedulable
                && waiting.workload().equals(workload)) {
            EquivalenceClass parked = waiting.eqClass();
            parked.tried = true;
            parked.noteCost(cycle);
            if (unschedulable.isCharged(parked) && !groups.holds(parked)) {
                parked.marks.putAll(cycle.marks());
            }
            if (!parked.equals(eqClass)) {
                unschedulable.catchUp(parked, missed);
            }
        }
        if (!eqClass.workloads.isEmpty()) {
            unschedulable.catchUp(eqClass, missed);
        }
    }

    private void conclude(EquivalenceClass eqClass, Decision decision, Listener listener) {
        QueuedWorkload workload = eqClass.first();
        if (decision instanceof Decision.Unschedulable failed) {
            EquivalenceClass parked = classes.withRejections(eqClass, failed.rejections());
            Optional<String> why =
                    RejectionSummary.of(new Decision.Unschedulable(parked.rejections, failed.shortfall()));
            // It waits for cluster events even so, since a new LimitRange could give it the requests that it lacks.
            boolean lacksRequests = Rejection.areAllForMissingRequests(parked.rejections.values());
            for (UUID id : classes.park(parked, false, why.orElse(""))) {
                if (lacksRequests && why.isPresent()) {
                    listener.overQuota(id, why.get());
                } else {
                    listener.parked(id, why.orElse(null));
                }
            }
        } else if (decision instanceof Decision.OverQuota over) {
            eqClass.rejections.clear();
            eqClass.tried = true;
            classes.park(eqClass, true, over.why()).forEach(id -> listener.overQuota(id, over.why()));
        } else {
            withdraw(workload.id());
            active.served(eqClass.namespace());
            listener.placed(workload, decision);
        }
    }

    /** Replaces {@link #drain} on a server that places nothing: reports the workloads offered since the last call. */
    public void drainWithoutPlacing(Consumer<QueuedWorkload> listener) {
        unschedulable.dropEvents();
        while (!active.isEmpty()) {
            // Nothing has been parked, so there are no groups.
            EquivalenceClass eqClass = (EquivalenceClass) active.next(() -> Resources.NONE);
            active.remove(eqClass);
            eqClass.takeToNotify().stream()
                    .flatMap(id -> Stream.ofNullable(classes.entryOf(id)))
                    .map(Entry::workload)
                    .toList()
                    .forEach(listener);
        }
    }

    private Resources capacity() {
        if (capacity == null) {
            capacity = fleet.get();
        }
        return capacity;
    }
}
