package dev.federation.server.core.journal;

import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.HistoryEntry;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one turn did to one workload.
 *
 * @param before null if it is new
 * @param after its last state, even if it is now gone
 * @param version orders all changes to all workloads
 * @param submissions its new revisions, by number
 * @param manifests their encrypted documents
 */
public record WorkloadChange(
        @Nullable Workload before,
        Workload after,
        boolean gone,
        long version,
        List<HistoryEntry> history,
        Map<Integer, Event.Submitted> submissions,
        Map<Integer, byte[]> manifests) {
    /** False if only its history grew. True for a workload that is no longer set aside, since users see that change. */
    public boolean changesState() {
        return gone
                || !after.equals(before)
                || history.stream()
                        .anyMatch(entry ->
                                entry.source() == null && entry.reason().equals(SetAsideChange.RETRIED));
    }
}
