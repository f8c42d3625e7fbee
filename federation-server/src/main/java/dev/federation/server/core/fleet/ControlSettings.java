package dev.federation.server.core.fleet;

import java.time.Duration;

/** The operator's settings that bear on decisions. */
public record ControlSettings(
        String federationId, Duration staleAfter, Duration lostAfter, Duration reserveAfter, boolean paused) {
    /** Two heartbeats can be late before a cluster is stale. */
    public Duration heartbeatEvery() {
        return staleAfter.dividedBy(3);
    }
}
