package dev.federation.server.core.workload;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How a revision ended. It is final: only a new revision clears it. */
public record Outcome(
        boolean succeeded,
        @Nullable Integer exitCode,
        @Nullable String reason,
        @Nullable String message,
        Instant at) {
    public static final String INTERRUPTED = "Interrupted";
    public static final String CLUSTER_REMOVED = "ClusterRemoved";
    public static final String CANCELLED = "Cancelled";
    public static final String INVALID = "Invalid";
    public static final String CHECK_FAILED = "CheckFailed";
    public static final String PERMIT_TIMEOUT = "PermitTimeout";

    /**
     * Whether Pods or Jobs may have run, or may still run, without the server having seen it. That includes a failed
     * permit, which says nothing of how the previous revision's attempt ended.
     */
    public boolean mayHideRuns() {
        return INTERRUPTED.equals(reason) || CLUSTER_REMOVED.equals(reason) || isOfPermit() || isCancellation();
    }

    /** Whether the revision never got its permit, so that only an earlier revision can have run. */
    public boolean isOfPermit() {
        return CHECK_FAILED.equals(reason) || PERMIT_TIMEOUT.equals(reason);
    }

    public boolean isCancellation() {
        return CANCELLED.equals(reason);
    }

    public static Outcome failure(String reason, String message, Instant at) {
        return new Outcome(false, null, reason, message, at);
    }
}
