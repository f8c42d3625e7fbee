package dev.federation.server.core.scheduling.queue;

import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Comparator;

/** An entry of the {@link ActiveQueue}. Its position in the order must not change while it is in that queue. */
sealed interface QueueItem permits EquivalenceClass, UnschedulableGroup {

    /** Higher priority goes first, then age. */
    Comparator<QueuedWorkload> WORKLOAD_ORDER = Comparator.comparing(
            QueuedWorkload::request,
            Comparator.comparingInt(
                            (PlacementRequest request) -> request.placement().priority())
                    .reversed()
                    .thenComparing(PlacementRequest::since)
                    .thenComparing(PlacementRequest::id));

    /** A group takes the position of a class that may have left it since, so the two need a tie-break. */
    Comparator<QueueItem> ORDER =
            Comparator.comparing(QueueItem::first, WORKLOAD_ORDER).thenComparingLong(QueueItem::tieBreak);

    QueuedWorkload first();

    long tieBreak();

    default String namespace() {
        return first().request().namespace();
    }
}
