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
    static Outcome failure(String reason, String message, Instant at) {
        return new Outcome(false, null, reason, message, at);
    }
}
