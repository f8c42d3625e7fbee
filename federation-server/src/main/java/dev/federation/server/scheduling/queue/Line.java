package dev.federation.server.scheduling.queue;

import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.fleet.Ticket;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** Tickets that are alike, oldest first. Where the first does not fit, none does, so only the first is ever tried. */
final class Line {
    private static final Comparator<Ticket> TURN_ORDER = Comparator.comparing(
            Ticket::request,
            Comparator.comparingInt((Request request) -> request.placement().priority())
                    .reversed()
                    .thenComparing(Request::since)
                    .thenComparing(Request::id));

    static final Comparator<Line> IN_TURN = Comparator.comparing(Line::first, TURN_ORDER);

    final Likeness likeness;
    final NavigableSet<Ticket> tickets = new TreeSet<>(TURN_ORDER);

    /** The tickets that have not been told what the line now waits for. */
    final Set<UUID> untold = new LinkedHashSet<>();

    /** By cluster name: the rejections that nothing has put in doubt since. */
    final Map<String, Rejection> rejections = new HashMap<>();

    private String summary = "";

    Line(Likeness likeness) {
        this.likeness = likeness;
    }

    Ticket first() {
        return tickets.first();
    }

    String namespace() {
        return likeness.namespace();
    }

    /** Whether it is known to lack room in the cluster, rather than to be ruled out there. */
    boolean lacksRoomIn(String cluster) {
        Rejection rejection = rejections.get(cluster);
        return rejection != null && rejection.cause().compareTo(Rejection.Cause.PEERS) <= 0;
    }

    /** The tickets that have yet to hear this summary. */
    List<UUID> announce(String current) {
        if (!current.equals(summary)) {
            summary = current;
            tickets.forEach(ticket -> untold.add(ticket.id()));
        }
        return takeUntold();
    }

    List<UUID> takeUntold() {
        List<UUID> ids = List.copyOf(untold);
        untold.clear();
        return ids;
    }
}
