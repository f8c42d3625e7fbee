package dev.federation.server.core.workload;

import org.jspecify.annotations.Nullable;

/**
 * How far the latest revision has taken the place of the one before.
 *
 * @param previous the last that had its permit, until the latest is rolled out. A lost copy is replaced with it
 * @param halt why the latest goes to no further cluster
 * @param reverting whether the latest was cancelled, and its clusters go back to the previous
 */
public record Rollout(@Nullable Revision previous, @Nullable PendingReason halt, boolean reverting) {
    static final Rollout NONE = new Rollout(null, null);

    Rollout(@Nullable Revision previous, @Nullable PendingReason halt) {
        this(previous, halt, false);
    }
}
