package dev.federation.server.core.scheduling.queue;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Effort;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.fleet.Cluster;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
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
public final class WorkQueue {
    private static final int WATCHED_LINES = 32;

    private final Map<Likeness, Line> lines = new HashMap<>();
    private final Map<UUID, Entry> entries = new HashMap<>();
    private final Turns awake;
    private final Shelves shelves;
    private final Parking parking;
    private final Supplier<Resources> fleet;
    private final TimeBudget budget;

    /** The parked lines in which some tickets have yet to hear the latest reasons. */
    private final Set<Line> partlyTold = new LinkedHashSet<>();

    private @Nullable Resources capacity;

    private record Entry(QueuedWorkload ticket, Line line) {}

    /** Decides, and takes the outcomes. It may offer, withdraw and wake while it takes one. */
    public interface Listener {
        /**
         * Decides among the clusters that are not already known to reject the workload.
         *
         * <p>It may throw {@link Effort.Paused}.
         */
        Decision decide(QueuedWorkload ticket, Predicate<Cluster> untried, Effort effort);

        /** The ticket has left the queue. Its room must be in the ledger when this returns. */
        void placed(QueuedWorkload ticket, Decision decision);

        /** The reason is null for a bundle that is spread, and has all that it can ask for now. */
        void parked(UUID ticket, @Nullable String why);

        void overQuota(UUID ticket, String why);
    }

    /** The supplier gives the sum of the fleet's resources, of which the namespaces have their shares. */
    public WorkQueue(
            Accounts accounts,
            Supplier<Resources> fleet,
            Function<String, Optional<Cluster>> clusters,
            TimeBudget budget) {
        this(accounts, fleet, clusters, budget, WATCHED_LINES);
    }

    WorkQueue(
            Accounts accounts,
            Supplier<Resources> fleet,
            Function<String, Optional<Cluster>> clusters,
            TimeBudget budget,
            int watchedLines) {
        this.budget = budget;
        this.awake = new Turns(accounts);
        this.shelves = new Shelves(accounts, awake);
        this.parking = new Parking(awake, shelves, clusters, budget, watchedLines);
        this.fleet = fleet;
    }

    /** Whether {@link #drain} has anything to do. */
    public boolean isRestless() {
        return !awake.isEmpty()
                || parking.hasDoubts()
                || shortestRest().filter(Duration::isZero).isPresent();
    }

    /** How long it is until some work may go on that waits for its namespace's time budget; empty if none waits. */
    public Optional<Duration> shortestRest() {
        return Stream.concat(awake.restingNamespaces().stream(), parking.postponedNamespaces().stream())
                .map(budget::restOf)
                .min(Comparator.naturalOrder());
    }

    /** Whether trying the workload again is charged to its namespace. */
    public boolean isCharged(UUID id) {
        Entry entry = entries.get(id);
        return entry != null && parking.isCharged(entry.line());
    }

    /** Adds the ticket, or replaces an earlier form of it. */
    public void offer(QueuedWorkload ticket) {
        Entry known = entries.get(ticket.id());
        if (known == null || !known.ticket().equals(ticket)) {
            withdraw(ticket.id());
            join(ticket, Likeness.of(ticket, false));
        }
    }

    public void withdraw(UUID id) {
        Entry entry = entries.remove(id);
        if (entry == null) {
            return;
        }
        Line line = entry.line();
        boolean wasAwake = awake.remove(line) || shelves.takeOff(line);
        line.tickets.remove(entry.ticket());
        line.untold.remove(id);
        if (line.tickets.isEmpty()) {
            lines.remove(line.likeness);
            partlyTold.remove(line);
            parking.forget(line);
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
                .filter(line -> !parking.isOverQuota(line))
                .map(Line::first)
                .filter(first -> first.id().equals(id));
    }

    /** Something about the cluster has changed that could undo rejections with these causes. */
    public void wake(String cluster, Rejection.Cause... causes) {
        parking.doubt(cluster, causes);
    }

    /** The cluster is new, gone, or changed in any way. */
    public void wakeAll(String cluster) {
        wake(cluster, Rejection.Cause.values());
    }

    /** The namespace uses less, or its quota has changed. */
    public void wakeNamespace(String namespace) {
        parking.doubtQuota(namespace);
    }

    /** Room is kept for this one, or is no longer, and the listener is to hear again why it is parked. */
    public void retell(UUID id) {
        Entry entry = entries.get(id);
        if (entry != null) {
            entry.line().untold.add(id);
            entry.line().favoured = true;
            rouse(entry.line());
        }
    }

    /** Has up to this many lines decided again, only so that their reasons do not grow old. */
    public void refresh(int most) {
        List<Line> told = partlyTold.stream().limit(most).toList();
        told.forEach(partlyTold::remove);
        told.forEach(this::rouse);
        shelves.outdated(most - told.size()).forEach(this::rouse);
    }

    public boolean hasShelves() {
        return !shelves.isEmpty();
    }

    /** The workloads that are first on their shelves among those that may fit the cluster as it is now. */
    public List<UUID> frontOfShelves(Cluster cluster) {
        return shelves.frontsIn(cluster).stream().map(line -> line.first().id()).toList();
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
        Comparator<Turn> order = awake.order(this::capacity);
        Stream<Line> fronts = shelved.stream()
                .map(entries::get)
                .filter(Objects::nonNull)
                .map(Entry::line)
                .filter(shelves::holds);
        return Stream.concat(
                        parking.watched().filter(line -> line.lacksRoomIn(cluster) || awake.isResting(line)), fronts)
                .filter(line -> !line.first().request().since().isAfter(waitingSince))
                .filter(line -> order.compare(line, overtaker.line()) < 0)
                .sorted(order)
                .map(Line::first)
                .toList();
    }

    /**
     * Places what fits and parks the rest, but makes no more than this many decisions. Costly work that its
     * {@link TimeBudget} does not allow now is put behind all the rest.
     */
    public void drain(int maxDecisions, Listener listener) {
        parking.rouse();
        capacity = null;
        int decisions = 0;
        while (decisions < maxDecisions && !awake.isEmpty()) {
            Turn turn = awake.next(this::capacity);
            if (parking.isCharged(turn) && !mayGoFirst(turn.namespace())) {
                awake.rest(turn);
            } else {
                decisions += serve(turn, listener);
            }
        }
        for (int rested = 0; rested < maxDecisions; rested++) {
            Optional<Turn> turn = awake.nextRested(budget::allows);
            if (turn.isEmpty()) {
                break;
            }
            serve(turn.get(), listener);
            parking.retried(turn.get().namespace());
        }
        if (lines.isEmpty()) {
            awake.startOver();
        }
    }

    private boolean mayGoFirst(String namespace) {
        return !awake.restingNamespaces().contains(namespace) && budget.allows(namespace);
    }

    /** Returns how many decisions that took. */
    private int serve(Turn turn, Listener listener) {
        if (turn instanceof Line line) {
            decide(line, listener);
            return 1;
        }
        Supplier<Optional<Line>> search = () -> shelves.serve((Shelf) turn);
        (parking.isCharged(turn) ? budget.charged(turn.namespace(), search) : search.get()).ifPresent(awake::add);
        return 0;
    }

    private void decide(Line line, Listener listener) {
        QueuedWorkload ticket = line.first();
        parking.stopWaitingForQuota(line);
        Line.Unfinished work = line.unfinished;
        line.unfinished = null;
        if (work != null && !work.ticket().equals(ticket)) {
            parking.catchUp(line, work.doubts());
            work = null;
        }
        if (ticket.otherwise() != null) {
            line.rejections.clear(); // Each is about only one of its two revisions.
        }
        Effort effort = work == null ? new Effort() : work.effort();
        Map<String, Set<Rejection.Cause>> missed = work == null ? new HashMap<>() : work.doubts();
        Optional<Decision> decision = budget.run(
                line.namespace(),
                effort,
                line.tried,
                parking.isCharged(line),
                () -> listener.decide(ticket, cluster -> !line.rejections.containsKey(cluster.name()), effort));
        line.noteCost(effort);
        if (decision.isEmpty()) {
            line.unfinished = new Line.Unfinished(ticket, effort, missed);
            parking.watch(line);
            awake.rest(line);
            return;
        }
        conclude(line, decision.get(), listener);
        Entry waiting = entries.get(ticket.id());
        if (waiting != null
                && decision.get() instanceof Decision.Nowhere
                && waiting.ticket().equals(ticket)) {
            Line parked = waiting.line();
            parked.tried = true;
            parked.noteCost(effort);
            if (parking.isCharged(parked) && !shelves.holds(parked)) {
                parked.marks.putAll(effort.marks());
            }
            if (!parked.equals(line)) {
                parking.catchUp(parked, missed);
            }
        }
        if (!line.tickets.isEmpty()) {
            parking.catchUp(line, missed);
        }
    }

    private void conclude(Line line, Decision decision, Listener listener) {
        QueuedWorkload ticket = line.first();
        if (decision instanceof Decision.Nowhere nowhere) {
            Line parked = withRejections(line, nowhere.rejections());
            Optional<String> why = RejectionSummary.of(new Decision.Nowhere(parked.rejections, nowhere.shortfall()));
            // It stays parked by its clusters, since a LimitRange there would give it the requests that it lacks.
            boolean ofQuota = Rejection.areOfQuota(parked.rejections.values());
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
    public void holdBack(Consumer<QueuedWorkload> listener) {
        parking.dropDoubts();
        while (!awake.isEmpty()) {
            // Nothing has been parked, so there is no shelf.
            Line line = (Line) awake.next(() -> Resources.NONE);
            awake.remove(line);
            line.takeUntold().stream()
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
    private List<UUID> park(Line line, boolean overQuota, String why) {
        parking.park(line, overQuota);
        List<UUID> told = line.announce(why);
        if (line.hasOldWords()) {
            partlyTold.add(line);
        }
        return told;
    }

    /**
     * Returns the line that is to be parked. A ticket that fails by its names leaves its line, so as not to block it.
     */
    private Line withRejections(Line line, Map<String, Rejection> rejections) {
        Line parked = line;
        if (line.likeness.alone() == null
                && rejections.values().stream().anyMatch(rejection -> rejection.cause() == Rejection.Cause.NAMES)) {
            QueuedWorkload ticket = line.first();
            withdraw(ticket.id());
            parked = join(ticket, Likeness.of(ticket, true));
            parked.rejections.putAll(line.rejections);
        }
        parked.rejections.putAll(rejections);
        return parked;
    }

    private Line join(QueuedWorkload ticket, Likeness likeness) {
        Line line = lines.computeIfAbsent(likeness, Line::new);
        if (!line.tickets.isEmpty()) {
            awake.remove(line);
            shelves.takeOff(line);
        }
        line.tickets.add(ticket);
        line.untold.add(ticket.id());
        awake.add(line);
        entries.put(ticket.id(), new Entry(ticket, line));
        return line;
    }

    private void rouse(Line line) {
        shelves.takeOff(line);
        awake.add(line);
    }
}
