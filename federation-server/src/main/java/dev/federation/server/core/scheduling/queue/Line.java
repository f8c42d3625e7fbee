package dev.federation.server.core.scheduling.queue;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.Effort;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.fit.ChangeLog;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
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
final class Line implements Turn {

    /** Each change of words is a write for each ticket that hears it, so a long line hears of it bit by bit. */
    private static final int RETOLD_AT_ONCE = 50;

    private static final int CHEAP_RETRY_STEPS = 512;

    final Likeness likeness;
    final NavigableSet<QueuedWorkload> tickets = new TreeSet<>(OF_TICKETS);

    /** The tickets that are to be told at once what the line waits for. */
    final Set<UUID> untold = new LinkedHashSet<>();

    /** By cluster name: the rejections that nothing has put in doubt since. */
    final Map<String, Rejection> rejections = new HashMap<>();

    /** Room is or was kept for it, which a shelf would not know. */
    boolean favoured;

    /** Whether a decision of it has taken long, so that the next is charged to its namespace. */
    boolean costly;

    /** Whether it has been parked before. */
    boolean tried;

    /** By cluster name, when it was last fitted there. Kept only if its decisions are charged for. */
    final Map<String, ChangeLog.Mark> marks = new HashMap<>();

    /** Its decision, while that is paused. */
    @Nullable
    Unfinished unfinished;

    /**
     * A decision that has run out of time.
     *
     * @param doubts by cluster name, what has changed since it began
     */
    record Unfinished(QueuedWorkload ticket, Effort effort, Map<String, Set<Rejection.Cause>> doubts) {}

    private String summary = "";

    /** How many may have heard only an earlier summary. They follow the last that heard this one, and wrap round. */
    private int behind;

    private @Nullable QueuedWorkload lastRetold;

    Line(Likeness likeness) {
        this.likeness = likeness;
    }

    @Override
    public QueuedWorkload first() {
        return tickets.first();
    }

    @Override
    public long tieBreak() {
        return 0;
    }

    @Override
    public String namespace() {
        return likeness.namespace();
    }

    /** A change in one cluster has a divided bundle tried in all of them again, and any other only in that one. */
    void noteCost(Effort effort) {
        int clusters = likeness.placement().replicas() == Spread.DIVIDED
                ? 1
                : effort.marks().size();
        costly |= effort.isCostly() || effort.steps() > (long) CHEAP_RETRY_STEPS * clusters;
    }

    boolean hasOldWords() {
        return behind > 0;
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
            behind = untold.size() == tickets.size() ? 0 : tickets.size();
        }
        for (int told = 0; told < RETOLD_AT_ONCE && behind > 0; told++, behind--) {
            lastRetold = requireNonNullElse(lastRetold == null ? null : tickets.higher(lastRetold), first());
            untold.add(lastRetold.id());
        }
        return takeUntold();
    }

    List<UUID> takeUntold() {
        List<UUID> ids = List.copyOf(untold);
        untold.clear();
        return ids;
    }

    /** Whether some cluster is ruled out by where its PVCs are, which a change in any other cluster can undo. */
    boolean waitsForItsClaims() {
        return rejections.values().stream().anyMatch(known -> known.cause() == Rejection.Cause.CLAIMS);
    }
}
