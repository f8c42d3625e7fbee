package dev.federation.server.scheduling.queue;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.Resources;
import dev.federation.server.scheduling.Decision;
import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.Summary;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Ticket;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tickets of the revisions that are looking for clusters. One that fits nowhere is parked: it blocks nothing, and
 * is tried again only when a cluster changes in a way that could help it, and only against that cluster.
 */
public final class WorkQueue {
    private final Map<Likeness, Line> lines = new LinkedHashMap<>();
    private final Map<UUID, Entry> entries = new HashMap<>();
    private final Turns awake;
    private final Supplier<Resources> fleet;

    /** By namespace: the lines that wait for its quota, and so for no cluster. */
    private final Map<String, Set<Line>> overQuota = new HashMap<>();

    /** By namespace: the lines that wait for clusters, and have a second revision that may wait for its quota. */
    private final Map<String, Set<Line>> twofold = new HashMap<>();

    /** By cluster name: the kinds of rejection that are in doubt. */
    private final Map<String, Set<Rejection.Cause>> doubts = new HashMap<>();

    private @Nullable Resources capacity;

    private record Entry(Ticket ticket, Line line) {}

    /** Decides, and takes the outcomes. It may offer, withdraw and wake while it takes one. */
    public interface Listener {
        /** Among the clusters that are not already known to reject the ticket. */
        Decision decide(Ticket ticket, Predicate<Cluster> untried);

        /** The ticket has left the queue. Its room must be in the ledger when this returns. */
        void placed(Ticket ticket, Decision decision);

        /** The reason is null for a bundle that is spread, and has all that it can ask for now. */
        void parked(UUID ticket, @Nullable String why);

        void overQuota(UUID ticket, String why);
    }

    /** The supplier gives the sum of the fleet's resources, of which the namespaces have their shares. */
    public WorkQueue(Accounts accounts, Supplier<Resources> fleet) {
        this.awake = new Turns(accounts);
        this.fleet = fleet;
    }

    /** Whether {@link #drain} has anything to do. */
    public boolean isRestless() {
        return !awake.isEmpty() || !doubts.isEmpty();
    }

    /** Adds the ticket, or replaces an earlier form of it. */
    public void offer(Ticket ticket) {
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
        boolean wasAwake = awake.remove(line);
        line.tickets.remove(entry.ticket());
        line.untold.remove(id);
        if (line.tickets.isEmpty()) {
            lines.remove(line.likeness);
            withinQuota(line);
        } else if (wasAwake) {
            awake.add(line);
        }
    }

    /**
     * Empty unless the workload waits for clusters, rather than for its quota, and is the one of its line that is
     * tried.
     */
    public Optional<Ticket> atFront(UUID id) {
        return Optional.ofNullable(entries.get(id))
                .map(Entry::line)
                .filter(line -> !isOverQuota(line))
                .map(Line::first)
                .filter(first -> first.id().equals(id));
    }

    /** Something about the cluster has changed that could undo rejections with these causes. */
    public void wake(String cluster, Rejection.Cause... causes) {
        if (!lines.isEmpty()) {
            Collections.addAll(
                    doubts.computeIfAbsent(cluster, unused -> EnumSet.noneOf(Rejection.Cause.class)), causes);
        }
    }

    /** The cluster is new, gone, or changed in any way. */
    public void wakeAll(String cluster) {
        wake(cluster, Rejection.Cause.values());
    }

    /** The namespace uses less, or its quota has changed. */
    public void wakeNamespace(String namespace) {
        requireNonNullElse(overQuota.remove(namespace), Set.<Line>of()).forEach(awake::add);
        requireNonNullElse(twofold.remove(namespace), Set.<Line>of()).forEach(awake::add);
    }

    /** The listener is to hear again why this one is parked. */
    public void retell(UUID id) {
        Entry entry = entries.get(id);
        if (entry != null) {
            entry.line().untold.add(id);
            awake.add(entry.line());
        }
    }

    /** Those that would have had their turn before this one if the cluster had room for them, and are this old. */
    public List<Ticket> overtakenBy(Ticket ticket, String cluster, Instant waitingSince) {
        Entry overtaker = entries.get(ticket.id());
        if (overtaker == null) {
            return List.of();
        }
        Comparator<Line> order = awake.order(this::capacity);
        return lines.values().stream()
                .filter(line -> line.lacksRoomIn(cluster)
                        && !line.first().request().since().isAfter(waitingSince))
                .filter(line -> order.compare(line, overtaker.line()) < 0)
                .sorted(order)
                .map(Line::first)
                .toList();
    }

    /** Places what fits and parks the rest, but makes no more than this many decisions. */
    public void drain(int maxDecisions, Listener listener) {
        rouse();
        capacity = null;
        for (int decisions = 0; decisions < maxDecisions && !awake.isEmpty(); decisions++) {
            Line line = awake.next(this::capacity);
            Ticket ticket = line.first();
            withinQuota(line);
            if (ticket.otherwise() != null) {
                line.rejections.clear(); // Each is about only one of its two revisions.
            }
            Decision decision = listener.decide(ticket, cluster -> !line.rejections.containsKey(cluster.name()));
            if (decision instanceof Decision.Nowhere nowhere) {
                Line parked = park(line, nowhere.rejections());
                if (ticket.otherwise() != null) {
                    twofold.computeIfAbsent(parked.namespace(), unused -> new LinkedHashSet<>())
                            .add(parked);
                }
                Optional<String> why = Summary.of(new Decision.Nowhere(parked.rejections, nowhere.shortfall()));
                parked.announce(why.orElse("")).forEach(id -> listener.parked(id, why.orElse(null)));
            } else if (decision instanceof Decision.OverQuota over) {
                awake.remove(line);
                line.rejections.clear();
                overQuota
                        .computeIfAbsent(line.namespace(), unused -> new LinkedHashSet<>())
                        .add(line);
                line.announce(over.why()).forEach(id -> listener.overQuota(id, over.why()));
            } else {
                withdraw(ticket.id());
                awake.served(line.namespace());
                listener.placed(ticket, decision);
            }
        }
        if (lines.isEmpty()) {
            awake.startOver();
        }
    }

    /** Instead of {@link #drain}, for a server that places nothing: names the tickets that are new since last time. */
    public void holdBack(Consumer<Ticket> listener) {
        doubts.clear();
        while (!awake.isEmpty()) {
            Line line = awake.next(() -> Resources.NONE);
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

    private boolean isOverQuota(Line line) {
        return overQuota.getOrDefault(line.namespace(), Set.of()).contains(line);
    }

    private void withinQuota(Line line) {
        for (Map<String, Set<Line>> waiting : List.of(overQuota, twofold)) {
            waiting.computeIfPresent(
                    line.namespace(), (unused, over) -> over.remove(line) && over.isEmpty() ? null : over);
        }
    }

    /** Returns the line that is now asleep. A ticket that fails by its names leaves its line, so as not to block it. */
    private Line park(Line line, Map<String, Rejection> rejections) {
        Line parked = line;
        if (line.likeness.alone() == null
                && rejections.values().stream().anyMatch(rejection -> rejection.cause() == Rejection.Cause.NAMES)) {
            Ticket ticket = line.first();
            withdraw(ticket.id());
            parked = join(ticket, Likeness.of(ticket, true));
            parked.rejections.putAll(line.rejections);
        }
        parked.rejections.putAll(rejections);
        awake.remove(parked);
        return parked;
    }

    private Line join(Ticket ticket, Likeness likeness) {
        Line line = lines.computeIfAbsent(likeness, Line::new);
        if (!line.tickets.isEmpty()) {
            awake.remove(line);
        }
        line.tickets.add(ticket);
        line.untold.add(ticket.id());
        awake.add(line);
        entries.put(ticket.id(), new Entry(ticket, line));
        return line;
    }

    private void rouse() {
        doubts.forEach((cluster, causes) -> {
            for (Line line : lines.values()) {
                // Only a change of the cluster as a whole bears on what a ticket would cost.
                if (isOverQuota(line) && !causes.contains(Rejection.Cause.CLUSTER)) {
                    continue;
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
        });
        doubts.clear();
    }
}
