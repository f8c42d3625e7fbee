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

    /** The encryption context, which ties a chunk's bytes to its workload and position. */
    static String context(UUID workload, long endLine) {
        return "log " + workload + "@" + endLine;
    }
}
