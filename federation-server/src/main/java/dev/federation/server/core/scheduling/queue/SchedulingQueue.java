package dev.federation.server.core.scheduling.queue;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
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
 * The tickets of the revisions that are looking for clusters. One that fits nowhere is parked: it blocks nothing, and
 * is tried again only when a cluster changes in a way that could help it, and only against that cluster.
 */
public final class SchedulingQueue {
    private static final int WATCHED_CLASSES = 32;

    private final Map<SchedulingKey, EquivalenceClass> classes = new HashMap<>();
    private final Map<UUID, Entry> entries = new HashMap<>();
    private final ActiveQueue awake;
    private final UnschedulableGroups groups;
    private final UnschedulableWorkloads unschedulable;
    private final Supplier<Resources> fleet;
    private final TimeBudget budget;

    /** The parked lines in which some tickets have yet to hear the latest reasons. */
    private final Set<EquivalenceClass> partlyNotified = new LinkedHashSet<>();

    private @Nullable Resources capacity;

    private record Entry(QueuedWorkload ticket, EquivalenceClass line) {}

    /** Decides, and takes the outcomes. It may offer, withdraw and wake while it takes one. */
    public interface Listener {
        /** Skips clusters that are known to reject the workload. May throw {@link CycleState.Paused}. */
        Decision decide(QueuedWorkload ticket, Predicate<Cluster> untried, CycleState cycle);

        /** The ticket has left the queue. Its room must be in the ledger when this returns. */
        void placed(QueuedWorkload ticket, Decision decision);

        /** The reason is null for a bundle that is spread, and has all that it can ask for now. */
        void parked(UUID ticket, @Nullable String why);

        void overQuota(UUID ticket, String why);
    }

    /** The supplier gives the sum of the fleet's resources, of which the namespaces have their shares. */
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
            int watchedLines) {
        this.budget = budget;
        this.awake = new ActiveQueue(quotas);
        this.groups = new UnschedulableGroups(quotas, awake);
        this.unschedulable = new UnschedulableWorkloads(awake, groups, clusters, budget, watchedLines);
        this.fleet = fleet;
    }

    /** Whether {@link #drain} has anything to do. */
    public boolean hasWork() {
        return !awake.isEmpty()
                || unschedulable.hasEvents()
                || shortestBackoff().filter(Duration::isZero).isPresent();
    }

    /** How long it is until some work may go on that waits for its namespace's time budget; empty if none waits. */
    public Optional<Duration> shortestBackoff() {
        return Stream.concat(awake.throttledNamespaces().stream(), unschedulable.postponedNamespaces().stream())
                .map(budget::backoffOf)
                .min(Comparator.naturalOrder());
    }

    /** Whether trying the workload again is charged to its namespace. */
    public boolean isCharged(UUID id) {
        Entry entry = entries.get(id);
        return entry != null && unschedulable.isCharged(entry.line());
    }

    /** Adds the ticket, or replaces an earlier form of it. */
    public void offer(QueuedWorkload ticket) {
        Entry known = entries.get(ticket.id());
        if (known == null || !known.ticket().equals(ticket)) {
            withdraw(ticket.id());
            join(ticket, SchedulingKey.of(ticket, false));
        }
    }

    public void withdraw(UUID id) {
        Entry entry = entries.remove(id);
        if (entry == null) {
            return;
        }
        EquivalenceClass line = entry.line();
        boolean wasAwake = awake.remove(line) || groups.remove(line);
        line.workloads.remove(entry.ticket());
        line.toNotify.remove(id);
        if (line.workloads.isEmpty()) {
            classes.remove(line.key);
            partlyNotified.remove(line);
            unschedulable.forget(line);
        } else if (wasAwake) {
            awake.add(line);
        }
    }

    /**
     * Empty unless the workload waits for clusters, rather than for its quota, and is the one of its line that is
     * tried.
     */
    public Optional<QueuedWorkload> atFront(UUID id) {
        return Optional.ofNullable(entries.get(id))
                .map(Entry::line)
                .filter(line -> !unschedulable.isOverQuota(line))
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

    /** Room is kept for this one, or is no longer, and the listener is to hear again why it is parked. */
    public void keptRoomChanged(UUID id) {
        Entry entry = entries.get(id);
        if (entry != null) {
            entry.line().toNotify.add(id);
            entry.line().hadRoomKept = true;
            activate(entry.line());
        }
    }

    /** Has up to this many lines decided again, only so that their reasons do not grow old. */
    public void refresh(int most) {
        List<EquivalenceClass> told = partlyNotified.stream().limit(most).toList();
        told.forEach(partlyNotified::remove);
        told.forEach(this::activate);
        groups.outdated(most - told.size()).forEach(this::activate);
    }

    public boolean hasGroups() {
        return !groups.isEmpty();
    }

    /** The workloads that are first on their shelves among those that may fit the cluster as it is now. */
    public List<UUID> firstOfGroups(Cluster cluster) {
        return groups.firstFittingIn(cluster).stream()
                .map(line -> line.first().id())
                .toList();
    }

    /**
     * Those that would have had their turn before this one if the cluster had room for them, and are this old.
     *
     * @param shelved of what is on shelves, only these are looked at
     */
    public List<QueuedWorkload> overtakenBy(
            QueuedWorkload ticket, String cluster, Instant waitingSince, List<UUID> shelved) {
        Entry overtaker = entries.get(ticket.id());
        if (overtaker == null || entries.size() == 1) {
            return List.of();
        }
        Comparator<QueueItem> order = awake.order(this::capacity);
        Stream<EquivalenceClass> fronts = shelved.stream()
                .map(entries::get)
                .filter(Objects::nonNull)
                .map(Entry::line)
                .filter(groups::holds);
        return Stream.concat(
                        unschedulable.watched().filter(line -> line.lacksRoomIn(cluster) || awake.isThrottled(line)),
                        fronts)
                .filter(line -> !line.first().request().since().isAfter(waitingSince))
                .filter(line -> order.compare(line, overtaker.line()) < 0)
                .sorted(order)
                .map(EquivalenceClass::first)
                .toList();
    }

    /**
     * Places what fits and parks the rest, but makes no more than this many decisions. Costly work that its
     * {@link TimeBudget} does not allow now is put behind all the rest.
     */
    public void drain(int maxDecisions, Listener listener) {
        unschedulable.activateAffected();
        capacity = null;
        int decisions = 0;
        while (decisions < maxDecisions && !awake.isEmpty()) {
            QueueItem item = awake.next(this::capacity);
            if (unschedulable.isCharged(item) && !mayGoFirst(item.namespace())) {
                awake.throttle(item);
            } else {
                decisions += serve(item, listener);
            }
        }
        for (int rested = 0; rested < maxDecisions; rested++) {
            Optional<QueueItem> turn = awake.nextUnthrottled(budget::allows);
            if (turn.isEmpty()) {
                break;
            }
            serve(turn.get(), listener);
            unschedulable.retried(turn.get().namespace());
        }
        if (classes.isEmpty()) {
            awake.startOver();
        }
    }

    private boolean mayGoFirst(String namespace) {
        return !awake.throttledNamespaces().contains(namespace) && budget.allows(namespace);
    }

    /** Returns how many decisions that took. */
    private int serve(QueueItem item, Listener listener) {
        if (item instanceof EquivalenceClass line) {
            decide(line, listener);
            return 1;
        }
        Supplier<Optional<EquivalenceClass>> search = () -> groups.serve((UnschedulableGroup) item);
        (unschedulable.isCharged(item) ? budget.charged(item.namespace(), search) : search.get()).ifPresent(awake::add);
        return 0;
    }

    private void decide(EquivalenceClass line, Listener listener) {
        QueuedWorkload ticket = line.first();
        unschedulable.stopWaitingForQuota(line);
        EquivalenceClass.PausedDecision work = line.paused;
        line.paused = null;
        if (work != null && !work.workload().equals(ticket)) {
            unschedulable.catchUp(line, work.events());
            work = null;
        }
        if (ticket.otherwise() != null) {
            line.rejections.clear(); // Each is about only one of its two revisions.
        }
        CycleState cycle = work == null ? new CycleState() : work.cycle();
        Map<String, Set<Rejection.Cause>> missed = work == null ? new HashMap<>() : work.events();
        Optional<Decision> decision = budget.run(
                line.namespace(),
                cycle,
                line.tried,
                unschedulable.isCharged(line),
                () -> listener.decide(ticket, cluster -> !line.rejections.containsKey(cluster.name()), cycle));
        line.noteCost(cycle);
        if (decision.isEmpty()) {
            line.paused = new EquivalenceClass.PausedDecision(ticket, cycle, missed);
            unschedulable.watch(line);
            awake.throttle(line);
            return;
        }
        conclude(line, decision.get(), listener);
        Entry waiting = entries.get(ticket.id());
        if (waiting != null
                && decision.get() instanceof Decision.Unschedulable
                && waiting.ticket().equals(ticket)) {
            EquivalenceClass parked = waiting.line();
            parked.tried = true;
            parked.noteCost(cycle);
            if (unschedulable.isCharged(parked) && !groups.holds(parked)) {
                parked.marks.putAll(cycle.marks());
            }
            if (!parked.equals(line)) {
                unschedulable.catchUp(parked, missed);
            }
        }
        if (!line.workloads.isEmpty()) {
            unschedulable.catchUp(line, missed);
        }
    }

    private void conclude(EquivalenceClass line, Decision decision, Listener listener) {
        QueuedWorkload ticket = line.first();
        if (decision instanceof Decision.Unschedulable nowhere) {
            EquivalenceClass parked = withRejections(line, nowhere.rejections());
            Optional<String> why =
                    RejectionSummary.of(new Decision.Unschedulable(parked.rejections, nowhere.shortfall()));
            // It stays parked by its clusters, since a LimitRange there would give it the requests that it lacks.
            boolean ofQuota = Rejection.areAllForMissingRequests(parked.rejections.values());
            for (UUID id : park(parked, false, why.orElse(""))) {
                if (ofQuota && why.isPresent()) {
                    listener.overQuota(id, why.get());
                } else {
                    listener.parked(id, why.orElse(null));
                }
            }
        } else if (decision instanceof Decision.OverQuota over) {
            line.rejections.clear();
            line.tried = true;
            park(line, true, over.why()).forEach(id -> listener.overQuota(id, over.why()));
        } else {
            withdraw(ticket.id());
            awake.served(line.namespace());
            listener.placed(ticket, decision);
        }
    }

    /** Instead of {@link #drain}, for a server that places nothing: names the tickets that are new since last time. */
    public void drainWithoutPlacing(Consumer<QueuedWorkload> listener) {
        unschedulable.dropEvents();
        while (!awake.isEmpty()) {
            // Nothing has been parked, so there is no shelf.
            EquivalenceClass line = (EquivalenceClass) awake.next(() -> Resources.NONE);
            awake.remove(line);
            line.takeToNotify().stream()
                    .flatMap(id -> Stream.ofNullable(entries.get(id)))
                    .map(Entry::ticket)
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

    /** Returns the tickets that are to hear why. */
    private List<UUID> park(EquivalenceClass line, boolean overQuota, String why) {
        unschedulable.park(line, overQuota);
        List<UUID> told = line.announce(why);
        if (line.hasStaleMessages()) {
            partlyNotified.add(line);
        }
        return told;
    }

    /**
     * Returns the line that is to be parked. A ticket that fails by its names leaves its line, so as not to block it.
     */
    private EquivalenceClass withRejections(EquivalenceClass line, Map<String, Rejection> rejections) {
        EquivalenceClass parked = line;
        if (line.key.uniqueTo() == null
                && rejections.values().stream().anyMatch(rejection -> rejection.cause() == Rejection.Cause.NAMES)) {
            QueuedWorkload ticket = line.first();
            withdraw(ticket.id());
            parked = join(ticket, SchedulingKey.of(ticket, true));
            parked.rejections.putAll(line.rejections);
        }
        parked.rejections.putAll(rejections);
        return parked;
    }

    private EquivalenceClass join(QueuedWorkload ticket, SchedulingKey key) {
        EquivalenceClass line = classes.computeIfAbsent(key, EquivalenceClass::new);
        if (!line.workloads.isEmpty()) {
            awake.remove(line);
            groups.remove(line);
        }
        line.workloads.add(ticket);
        line.toNotify.add(ticket.id());
        awake.add(line);
        entries.put(ticket.id(), new Entry(ticket, line));
        return line;
    }

    private void activate(EquivalenceClass line) {
        groups.remove(line);
        awake.add(line);
    }
}
