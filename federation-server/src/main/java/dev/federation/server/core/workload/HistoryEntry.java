package dev.federation.server.core.workload;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An entry in a workload's history.
 *
 * @param source for an event from a member, its UID there, so that a repeat is stored only once
 */
public record HistoryEntry(
        Instant at,
        String reason,
        String message,
        @Nullable String cluster,
        @Nullable String source) {}
