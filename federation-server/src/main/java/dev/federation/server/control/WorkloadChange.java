package dev.federation.server.control;

import dev.federation.server.lifecycle.Note;
import dev.federation.server.lifecycle.Workload;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one turn did to one workload.
 *
 * @param before null if it is new
 * @param after its last state, even if it is now gone
 * @param version orders all changes to all workloads
 * @param manifests the encrypted documents of its new revisions, by number
 */
public record WorkloadChange(
        @Nullable Workload before,
        Workload after,
        boolean gone,
        long version,
        List<Note> notes,
        Map<Integer, byte[]> manifests) {
    /** False if only its history grew. */
    public boolean changesState() {
        return gone || !after.equals(before);
    }
}
