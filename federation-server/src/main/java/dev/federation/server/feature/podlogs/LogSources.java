package dev.federation.server.feature.podlogs;

import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.status.WorkloadViews;
import java.util.Comparator;
import java.util.List;

/** The attempts whose lines make up a workload's log. */
final class LogSources {
    private static final Comparator<Attempt> PREFERRED = Comparator.comparing(AttemptProgress::mayHaveLog)
            .thenComparing(attempt -> attempt.eviction() == null)
            .thenComparing(Attempt::number);

    private LogSources() {}

    /**
     * A workload that is not spread has one source at a time. While it moves, that is the attempt which is leaving,
     * until the successor may have lines.
     */
    static List<Attempt> of(Workload workload) {
        List<Attempt> shown = WorkloadViews.shown(workload);
        return isSpread(workload)
                ? shown
                : shown.stream().max(PREFERRED).stream().toList();
    }

    /**
     * Whether lines may come from several clusters. This looks at the attempts, since the latest revision may not have
     * reached them.
     */
    static boolean isSpread(Workload workload) {
        return workload.staying().size() > 1
                || workload.placed().stream()
                        .anyMatch(attempt -> attempt.spec().placement().replicas() != Spread.TOGETHER);
    }
}
