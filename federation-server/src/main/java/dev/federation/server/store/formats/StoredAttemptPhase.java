package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.mapNullable;
import static java.util.Objects.requireNonNull;

import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.EvictionReason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An attempt's phase. {@code Evicting} is stored as the phase that it would go back to, with an eviction. */
record StoredAttemptPhase(
        StoredName name,
        @Nullable Instant deadline,
        boolean applied,
        @Nullable String why,
        @Nullable StoredEviction eviction) {
    enum StoredName {
        HELD,
        RESERVING,
        RELEASING,
        STARTING,
        RUNNING,
        WITHDRAWING,
        REMOVING,
        ABANDONED,
        GONE
    }

    static StoredAttemptPhase of(AttemptPhase evicted) {
        AttemptPhase phase = evicted.withEviction(null);
        StoredEviction eviction = mapNullable(evicted.eviction(), StoredEviction::of);
        if (phase instanceof AttemptPhase.Held held) {
            return new StoredAttemptPhase(StoredName.HELD, held.until(), false, null, null);
        } else if (phase instanceof AttemptPhase.Reserving reserving) {
            return new StoredAttemptPhase(StoredName.RESERVING, reserving.until(), false, null, null);
        } else if (phase instanceof AttemptPhase.Releasing) {
            return new StoredAttemptPhase(StoredName.RELEASING, null, false, null, null);
        } else if (phase instanceof AttemptPhase.Starting starting) {
            return new StoredAttemptPhase(StoredName.STARTING, starting.startBy(), starting.applied(), null, eviction);
        } else if (phase instanceof AttemptPhase.Running) {
            return new StoredAttemptPhase(StoredName.RUNNING, null, false, null, eviction);
        } else if (phase instanceof AttemptPhase.Withdrawing withdrawing) {
            return new StoredAttemptPhase(StoredName.WITHDRAWING, null, false, withdrawing.why(), eviction);
        } else if (phase instanceof AttemptPhase.Removing removing) {
            return new StoredAttemptPhase(StoredName.REMOVING, null, false, removing.why(), eviction);
        } else if (phase instanceof AttemptPhase.Abandoned) {
            return new StoredAttemptPhase(StoredName.ABANDONED, null, false, null, eviction);
        } else if (phase instanceof AttemptPhase.Gone) {
            return new StoredAttemptPhase(StoredName.GONE, null, false, null, null);
        }
        throw new IllegalArgumentException("the phase " + phase + " has no stored form");
    }

    AttemptPhase toDomain() {
        EvictionReason reason =
                mapNullable(eviction, stored -> inverse(stored, EvictionReason.values(), StoredEviction::of));
        return switch (name) {
            case HELD -> new AttemptPhase.Held(requireNonNull(deadline, "deadline is missing"));
            case RESERVING -> new AttemptPhase.Reserving(requireNonNull(deadline, "deadline is missing"));
            case RELEASING -> new AttemptPhase.Releasing();
            case STARTING -> new AttemptPhase.Starting(deadline, applied).withEviction(reason);
            case RUNNING -> new AttemptPhase.Running().withEviction(reason);
            case WITHDRAWING -> new AttemptPhase.Withdrawing(requireNonNull(why, "why is missing"), reason);
            case REMOVING -> new AttemptPhase.Removing(why, reason);
            case ABANDONED -> new AttemptPhase.Abandoned(reason);
            case GONE -> new AttemptPhase.Gone();
        };
    }

    enum StoredEviction {
        LOST,
        DRAINED,
        DISPLACED;

        static StoredEviction of(EvictionReason reason) {
            return switch (reason) {
                case LOST -> LOST;
                case DRAINED -> DRAINED;
                case DISPLACED -> DISPLACED;
            };
        }
    }
}
