package dev.federation.server.core.scheduling.queue;

import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Comparator;

/** What has a place in the order of its namespace. That place must not change while it is awake. */
sealed interface QueueItem permits EquivalenceClass, UnschedulableGroup {

    /** Higher priority goes first, then age. */
    Comparator<QueuedWorkload> WORKLOAD_ORDER = Comparator.comparing(
            QueuedWorkload::request,
            Comparator.comparingInt(
                            (PlacementRequest request) -> request.placement().priority())
                    .reversed()
                    .thenComparing(PlacementRequest::since)
                    .thenComparing(PlacementRequest::id));

    /** A shelf's place is that of a line which may have left it since. */
    Comparator<QueueItem> ORDER =
            Comparator.comparing(QueueItem::first, WORKLOAD_ORDER).thenComparingLong(QueueItem::tieBreak);

    QueuedWorkload first();

    long tieBreak();

    default String namespace() {
        return first().request().namespace();
    }
}
