package dev.federation.server.control;

import java.time.Duration;

/** The operator's settings that bear on decisions. */
public record ControlSettings(
        String federationId, Duration staleAfter, Duration lostAfter, Duration reserveAfter, boolean paused) {
    /** Two heartbeats can be late before a cluster is stale. */
    Duration heartbeatEvery() {
        return staleAfter.dividedBy(3);
    }
}
