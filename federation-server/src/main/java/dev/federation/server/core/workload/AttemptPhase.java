package dev.federation.server.core.workload;

import dev.federation.server.core.workload.Order.Goal;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where an attempt stands. The phase decides what its cluster is ordered to do. */
public sealed interface AttemptPhase {
    Map<Class<?>, Goal> GOALS = Map.ofEntries(
            Map.entry(Held.class, Goal.HOLD),
            Map.entry(Reserving.class, Goal.RESERVE),
            Map.entry(Releasing.class, Goal.RELEASE),
            Map.entry(Withdrawing.class, Goal.WITHDRAW),
            Map.entry(Removing.class, Goal.REMOVE),
            Map.entry(Abandoned.class, Goal.REMOVE),
            Map.entry(Gone.class, Goal.NONE));

    default Goal goal() {
        return GOALS.getOrDefault(getClass(), Goal.RUN);
    }

    /** Why the attempt is to leave its cluster once others have replaced it; null if it is to stay. */
    default @Nullable EvictionReason eviction() {
        return null;
    }

    /** The same phase for an attempt that is evicted for this reason, or with null for one that is not evicted. */
    default AttemptPhase withEviction(@Nullable EvictionReason reason) {
        return reason == null || goal() != Goal.RUN ? this : new Evicting(reason, this);
    }

    /** The ledger keeps room while the revision's checks run. The cluster is told nothing. */
    record Held(Instant until) implements AttemptPhase {}

    /** A candidate in a race, which keeps room in its cluster with stand-in pods. */
    record Reserving(Instant until) implements AttemptPhase {}

    /** A candidate that lost the race, until its stand-in pods are gone. */
    record Releasing() implements AttemptPhase {}

    /**
     * Its pods are not all bound yet, so it can still be withdrawn.
     *
     * @param startBy when it is withdrawn; null while its pods are suspended or gated
     * @param applied whether its objects existed when this was last looked at
     */
    record Starting(@Nullable Instant startBy, boolean applied) implements AttemptPhase {}

    record Running() implements AttemptPhase {}

    /** It runs on until its replacements are available, and goes back to {@code before} if it is needed after all. */
    record Evicting(EvictionReason eviction, AttemptPhase before) implements AttemptPhase {
        @Override
        public AttemptPhase withEviction(@Nullable EvictionReason reason) {
            return before.withEviction(reason);
        }
    }

    /** The agent is to remove it only if none of its pods has been bound, and to say which was the case. */
    record Withdrawing(String why, @Nullable EvictionReason eviction) implements AttemptPhase {

        @Override
        public AttemptPhase withEviction(@Nullable EvictionReason reason) {
            return new Withdrawing(why, reason);
        }
    }

    /** The agent is to remove it. If there is a {@code why}, the workload then avoids this cluster for a while. */
    record Removing(@Nullable String why, @Nullable EvictionReason eviction) implements AttemptPhase {

        @Override
        public AttemptPhase withEviction(@Nullable EvictionReason reason) {
            return new Removing(why, reason);
        }
    }

    /** The agent is to remove it, and the workload goes on without waiting for that. */
    record Abandoned(@Nullable EvictionReason eviction) implements AttemptPhase {}

    /** Nothing of it is left. It is kept to show where a workload that has ended last ran. */
    record Gone() implements AttemptPhase {}
}
