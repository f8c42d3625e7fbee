package dev.federation.server.core.fleet;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the server has learned of a member, and keeps across restarts.
 *
 * @param uid that of its {@code kube-system} namespace; null until an agent has connected
 * @param lastSeen null until it has been {@code Ready}
 * @param silentFor how long it has been silent while a server was listening
 * @param offline whether its snapshot came from a dump
 */
public record MemberStatus(
        String cluster,
        @Nullable String uid,
        @Nullable String agentVersion,
        @Nullable Instant lastSeen,
        Duration silentFor,
        long lastPicked,
        boolean offline) {
    public static MemberStatus unknown(String cluster) {
        return new MemberStatus(cluster, null, null, null, Duration.ZERO, 0, false);
    }
}
