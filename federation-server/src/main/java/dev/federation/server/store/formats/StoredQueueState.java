package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapNullable;

import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.QueueState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A workload's place in the queue. */
record StoredQueueState(
        Instant since,
        @Nullable StoredReason why,
        List<StoredAvoided> avoided,
        @Nullable StoredMove move,
        @Nullable String keptIn) {
    static StoredQueueState of(QueueState queue) {
        return new StoredQueueState(
                queue.since(),
                mapNullable(queue.why(), StoredReason::of),
                map(queue.avoided(), one -> new StoredAvoided(one.cluster(), one.why(), one.until())),
                mapNullable(queue.move(), move -> new StoredMove(move.forced(), move.autoscaled())),
                queue.keptIn());
    }

    QueueState toDomain() {
        return new QueueState(
                since,
                mapNullable(why, StoredReason::toDomain),
                map(avoided, one -> new QueueState.Avoided(one.cluster(), one.why(), one.until())),
                mapNullable(move, stored -> new QueueState.Move(stored.forced(), stored.autoscaled())),
                keptIn);
    }

    record StoredReason(String reason, String message) {
        static StoredReason of(PendingReason why) {
            return new StoredReason(why.reason(), why.message());
        }

        PendingReason toDomain() {
            return new PendingReason(reason, message);
        }
    }

    record StoredAvoided(String cluster, String why, Instant until) {}

    record StoredMove(boolean forced, Map<String, Integer> autoscaled) {}
}
