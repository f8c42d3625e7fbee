package dev.federation.server.core.journal;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.text.Excerpt;
import dev.federation.server.core.workload.WorkloadKey;
import java.util.UUID;

/**
 * A turn has set a workload aside, or has removed one that was.
 *
 * @param version in the same order as {@link WorkloadChange#version}, and after all those of its turn
 */
public record SetAsideChange(UUID id, WorkloadKey key, Kind kind, Throwable cause, long version) {

    /** The reason that a workload shows while it is set aside. */
    public static final String REASON = "SetAside";

    /** The reason of the event with which a workload that was set aside is taken up again. */
    public static final String RETRIED = "Retried";

    private static final int LONGEST_CAUSE = 500;

    public enum Kind {
        SET_ASIDE,
        /** The workload was new and could not be stored, so nothing is left of it. */
        DISCARDED,
        /** The workload was set aside, and has been deleted by force. */
        DELETED
    }

    /** The cause in one line, for users. */
    public static String describe(Throwable cause) {
        String message =
                requireNonNullElse(cause.getMessage(), "").lines().findFirst().orElse("");
        return Excerpt.of(cause.getClass().getSimpleName() + (message.isEmpty() ? "" : ": " + message), LONGEST_CAUSE);
    }

    /** What users are told of a workload that is set aside, given {@link #describe}'s line. */
    public static String message(String cause) {
        return "The server cannot handle it, and leaves it as it is until a restart or a forced delete. The cause is "
                + cause;
    }

    public static String refusal(WorkloadKey key, String cause) {
        return "Workload " + key + " is set aside. " + message(cause);
    }
}
