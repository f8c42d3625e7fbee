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

/** Tickets that are alike, oldest first. Where the first does not fit, none does, so only the first is ever tried. */
final class EquivalenceClass implements QueueItem {

    /** Each change of words is a write for each ticket that hears it, so a long line hears of it bit by bit. */
    private static final int NOTIFIED_AT_ONCE = 50;

    private static final int CHEAP_RETRY_STEPS = 512;

    final SchedulingKey key;
    final NavigableSet<QueuedWorkload> workloads = new TreeSet<>(WORKLOAD_ORDER);

    /** The tickets that are to be told at once what the line waits for. */
    final Set<UUID> toNotify = new LinkedHashSet<>();

    /** By cluster name: the rejections that nothing has put in doubt since. */
    final Map<String, Rejection> rejections = new HashMap<>();

    /** Room is or was kept for it, which a shelf would not know. */
    boolean hadRoomKept;

    /** Whether a decision of it has taken long, so that the next is charged to its namespace. */
    boolean costly;

    /** Whether it has been parked before. */
    boolean tried;

    /** By cluster name, when it was last fitted there. Kept only if its decisions are charged for. */
    final Map<String, QueueingHints.Mark> marks = new HashMap<>();

    /** Its decision, while that is paused. */
    @Nullable
    PausedDecision paused;

    /**
     * A decision that has run out of time.
     *
     * @param events by cluster name, what has changed since it began
     */
    record PausedDecision(QueuedWorkload workload, CycleState cycle, Map<String, Set<Rejection.Cause>> events) {}

    private String summary = "";

    /** How many may have heard only an earlier summary. They follow the last that heard this one, and wrap round. */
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

    /** A change in one cluster has a divided bundle tried in all of them again, and any other only in that one. */
    void noteCost(CycleState cycle) {
        int clusters =
                key.placement().replicas() == Spread.DIVIDED ? 1 : cycle.marks().size();
        costly |= cycle.isCostly() || cycle.steps() > (long) CHEAP_RETRY_STEPS * clusters;
    }

    boolean hasStaleMessages() {
        return staleMessages > 0;
    }

    /** Whether it is known to lack room in the cluster, rather than to be ruled out there. */
    boolean lacksRoomIn(String cluster) {
        Rejection rejection = rejections.get(cluster);
        return rejection != null && rejection.cause().compareTo(Rejection.Cause.PEERS) <= 0;
    }

    /** The tickets that are to hear this summary now. */
    List<UUID> announce(String current) {
        if (!current.equals(summary)) {
            summary = current;
            staleMessages = toNotify.size() == workloads.size() ? 0 : workloads.size();
        }
        for (int told = 0; told < NOTIFIED_AT_ONCE && staleMessages > 0; told++, staleMessages--) {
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

    /** Whether some cluster is ruled out by where its PVCs are, which a change in any other cluster can undo. */
    boolean waitsForItsClaims() {
        return rejections.values().stream().anyMatch(known -> known.cause() == Rejection.Cause.CLAIMS);
    }
}
