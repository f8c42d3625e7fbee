package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapNullable;

import dev.federation.api.wire.Report;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.ObservedStatus;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One try at running a workload in one cluster. */
record StoredAttempt(
        int number,
        String cluster,
        StoredAttemptPhase phase,
        StoredOrder order,
        StoredObserved observed,
        @Nullable Instant availableBy,
        boolean logsStored,
        boolean deselected) {

    static StoredAttempt of(Attempt attempt, SpecTable specs) {
        return new StoredAttempt(
                attempt.number(),
                attempt.cluster(),
                StoredAttemptPhase.of(attempt.phase()),
                StoredOrder.of(attempt.order(), specs),
                StoredObserved.of(attempt.observed()),
                attempt.availableBy(),
                attempt.logsStored(),
                attempt.deselected());
    }

    Attempt toDomain(SpecTable specs) {
        return new Attempt(
                number,
                cluster,
                phase.toDomain(),
                order.toDomain(specs),
                observed.toDomain(),
                availableBy,
                logsStored,
                deselected);
    }

    record StoredObserved(
            int revision,
            boolean applied,
            @Nullable StoredStart start,
            @Nullable StoredRefusal refusal,
            List<StoredRunnableStatus> runnables,
            @Nullable String waitingFor,
            @Nullable Instant lastSeen) {
        static StoredObserved of(ObservedStatus status) {
            return new StoredObserved(
                    status.revision(),
                    status.applied(),
                    mapNullable(status.start(), StoredStart::of),
                    mapNullable(status.refusal(), StoredRefusal::of),
                    map(status.runnables(), StoredRunnableStatus::of),
                    status.waitingFor(),
                    status.lastSeen());
        }

        ObservedStatus toDomain() {
            return new ObservedStatus(
                    revision,
                    applied,
                    mapNullable(start, stored -> inverse(stored, Report.Start.values(), StoredStart::of)),
                    mapNullable(refusal, StoredRefusal::toDomain),
                    map(runnables, StoredRunnableStatus::toDomain),
                    waitingFor,
                    lastSeen);
        }
    }

    enum StoredStart {
        WAITING,
        HELD,
        BOUND;

        static StoredStart of(Report.Start start) {
            return switch (start) {
                case WAITING -> WAITING;
                case HELD -> HELD;
                case BOUND -> BOUND;
            };
        }
    }
}
