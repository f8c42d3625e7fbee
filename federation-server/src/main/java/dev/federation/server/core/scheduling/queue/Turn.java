package dev.federation.server.core.scheduling.queue;

import dev.federation.server.core.scheduling.fleet.PlacementRequest;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
import java.util.Comparator;

/** What has a place in the order of its namespace. That place must not change while it is awake. */
sealed interface Turn permits Line, Shelf {

    /** Higher priority goes first, then age. */
    Comparator<QueuedWorkload> OF_TICKETS = Comparator.comparing(
            QueuedWorkload::request,
            Comparator.comparingInt(
                            (PlacementRequest request) -> request.placement().priority())
                    .reversed()
                    .thenComparing(PlacementRequest::since)
                    .thenComparing(PlacementRequest::id));

    /** A shelf's place is that of a line which may have left it since. */
    Comparator<Turn> IN_TURN = Comparator.comparing(Turn::first, OF_TICKETS).thenComparingLong(Turn::tieBreak);

    QueuedWorkload first();

    long tieBreak();

    default String namespace() {
        return first().request().namespace();
    }
}
