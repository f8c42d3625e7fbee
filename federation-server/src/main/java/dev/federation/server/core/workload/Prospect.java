package dev.federation.server.core.workload;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Room that is kept for a workload in a cluster where nothing of it runs: for a permit, or as a candidate.
 *
 * @param attempt what it would become; its goal is {@code HOLD} or {@code RESERVE}
 * @param until when it is given up
 * @param lacking why a candidate has no reservation yet, in its member's words
 */
public record Prospect(
        Attempt attempt, Instant until, @Nullable String lacking) {
    String cluster() {
        return attempt.cluster();
    }

    boolean isCandidate() {
        return attempt.goal() == Order.Goal.RESERVE;
    }
}
