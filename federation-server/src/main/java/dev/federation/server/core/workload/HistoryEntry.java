package dev.federation.server.core.workload;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An entry in a workload's history. The source is the UID of a member's event, so that a repeat is stored once. */
public record HistoryEntry(
        Instant at,
        String reason,
        String message,
        @Nullable String cluster,
        @Nullable String source) {}
