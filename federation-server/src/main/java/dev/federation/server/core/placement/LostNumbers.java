package dev.federation.server.core.placement;

import dev.federation.server.core.workload.Workload;
import java.time.Duration;
import java.time.Instant;

/**
 * Keeps a workload from using a number again that a restore has lost. A member may still hold the objects of a lost
 * attempt, and its agent would take them for those of a new attempt with the same number. The same goes for a check's
 * Job, whose name has a number in it.
 */
final class LostNumbers {
    private static final int MARGIN = 10_000;
    private static final int PER_MINUTE = 100;

    private LostNumbers() {}

    /**
     * Higher than any number that the workload can have used before the restore, or zero if it is younger than that.
     * The bound grows with the workload's age, so it also holds when one backup is restored twice. It is a round
     * hundred, so that a cluster which refuses the next attempt is avoided only as briefly as after a first one.
     */
    static int last(Workload workload, Instant restoredAt) {
        Duration age = Duration.between(workload.createdAt(), restoredAt);
        return age.isNegative() || age.isZero() ? 0 : MARGIN + Math.toIntExact(PER_MINUTE * age.toMinutes());
    }
}
