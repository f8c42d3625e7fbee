package dev.federation.server.scheduling.queue;

import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.fleet.Ticket;
import java.util.Comparator;

/** What has a place in the order of its namespace. That place must not change while it is awake. */
sealed interface Turn permits Line, Shelf {

    /** Higher priority goes first, then age. */
    Comparator<Ticket> OF_TICKETS = Comparator.comparing(
            Ticket::request,
            Comparator.comparingInt((Request request) -> request.placement().priority())
                    .reversed()
                    .thenComparing(Request::since)
                    .thenComparing(Request::id));

    /** A shelf's place is that of a line which may have left it since. */
    Comparator<Turn> IN_TURN = Comparator.comparing(Turn::first, OF_TICKETS).thenComparingLong(Turn::tieBreak);

    Ticket first();

    long tieBreak();

    default String namespace() {
        return first().request().namespace();
    }
}
