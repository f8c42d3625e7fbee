package dev.federation.server.lifecycle;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How a revision ended. It is final: only a new revision clears it. */
public record Outcome(
        boolean succeeded,
        @Nullable Integer exitCode,
        @Nullable String reason,
        @Nullable String message,
        Instant at) {
    static final String INTERRUPTED = "Interrupted";
    static final String CLUSTER_REMOVED = "ClusterRemoved";

    /** Whether its Pods and Jobs may have run, or run still, without the server's seeing it. */
    boolean leavesDoubt() {
        return INTERRUPTED.equals(reason) || CLUSTER_REMOVED.equals(reason);
    }

    static Outcome failure(String reason, String message, Instant at) {
        return new Outcome(false, null, reason, message, at);
    }
}
