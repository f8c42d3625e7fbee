package dev.federation.server.core.scheduling.queue;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.fit.QueueingHints;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Workloads with the same {@link SchedulingKey}, oldest first. Where the first does not fit, none does, so only the
 * first is ever tried.
 */
final class EquivalenceClass implements QueueItem {

    /** A new message costs a database write for each workload, so a large class is updated this many at a time. */
    private static final int NOTIFIED_AT_ONCE = 50;

    private static final int CHEAP_RETRY_STEPS = 512;

    final SchedulingKey key;
    final NavigableSet<QueuedWorkload> workloads = new TreeSet<>(WORKLOAD_ORDER);

    /** The workloads that must get the class's message at the next opportunity. */
    final Set<UUID> toNotify = new LinkedHashSet<>();

    /** By cluster name: the rejections that no event has invalidated since. */
    final Map<String, Rejection> rejections = new HashMap<>();

    /** Whether room is or was kept for it. It then joins no group, whose precheck would not count that room. */
    boolean hadRoomKept;

    /** Whether one of its decisions took long, so that the next is charged to its namespace's time budget. */
    boolean costly;

    /** Whether it has been parked before. */
    boolean tried;

    /** By cluster name, when it was last tried there. Kept only if its decisions are charged to the time budget. */
    final Map<String, QueueingHints.Mark> marks = new HashMap<>();

    /** Null unless its decision is paused. */
    @Nullable
    PausedDecision paused;

    /**
     * A decision that has run out of time.
     *
     * @param events by cluster name, what has changed since the decision began
     */
    record PausedDecision(QueuedWorkload workload, CycleState cycle, Map<String, Set<Rejection.Cause>> events) {}

    private String summary = "";

    /** How many workloads may still have an older message. They come after {@code lastNotified}, wrapping round. */
    private int staleMessages;

    private @Nullable QueuedWorkload lastNotified;

    EquivalenceClass(SchedulingKey key) {
        this.key = key;
    }

    @Override
    public QueuedWorkload first() {
        return workloads.first();
    }

    @Override
    public long tieBreak() {
        return 0;
    }

    @Override
    public String namespace() {
        return key.namespace();
    }

    /**
     * Records whether retries are costly. After a change in one cluster, a divided bundle is tried in all clusters
     * again, and any other bundle only in that cluster.
     */
    void noteCost(CycleState cycle) {
        int clusters =
                key.placement().replicas() == Spread.DIVIDED ? 1 : cycle.marks().size();
        costly |= cycle.isCostly() || cycle.steps() > (long) CHEAP_RETRY_STEPS * clusters;
    }

    boolean hasStaleMessages() {
        return staleMessages > 0;
    }

    /** Whether the cluster rejected it for lack of suitable nodes, rather than by a cluster filter. */
    boolean lacksRoomIn(String cluster) {
        Rejection rejection = rejections.get(cluster);
        return rejection != null && rejection.cause().compareTo(Rejection.Cause.PEERS) <= 0;
    }

    /** Sets the class's message, and returns the workloads that are to get it now. */
    List<UUID> announce(String current) {
        if (!current.equals(summary)) {
            summary = current;
            staleMessages = toNotify.size() == workloads.size() ? 0 : workloads.size();
        }
        for (int notified = 0; notified < NOTIFIED_AT_ONCE && staleMessages > 0; notified++, staleMessages--) {
            lastNotified = requireNonNullElse(lastNotified == null ? null : workloads.higher(lastNotified), first());
            toNotify.add(lastNotified.id());
        }
        return takeToNotify();
    }

    List<UUID> takeToNotify() {
        List<UUID> ids = List.copyOf(toNotify);
        toNotify.clear();
        return ids;
    }

    /** Whether some cluster is ruled out by the location of the PVCs, which a change in any other cluster can undo. */
    boolean waitsForItsClaims() {
        return rejections.values().stream().anyMatch(known -> known.cause() == Rejection.Cause.CLAIMS);
    }
}
