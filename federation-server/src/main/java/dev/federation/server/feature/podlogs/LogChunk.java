package dev.federation.server.feature.podlogs;

import dev.federation.api.wire.LogText;
import java.util.UUID;

/**
 * Stored lines of one container.
 *
 * @param endLine the number of the line after its last
 */
record LogChunk(long endLine, long endByte, int lines, String cluster, LogText text) {
    long firstLine() {
        return endLine - lines;
    }

    /** Ties the encrypted bytes to their place. */
    static String context(UUID workload, long endLine) {
        return "log " + workload + "@" + endLine;
    }
}
