package dev.federation.server.core.journal;

import dev.federation.server.core.workload.WorkloadKey;
import java.util.Map;

/**
 * A commit was rolled back, because the database refuses what it holds for these workloads. The database would take
 * the rest of the turn.
 */
public final class RefusedRows extends RuntimeException {
    private final transient Map<WorkloadKey, Throwable> causes;

    public RefusedRows(Map<WorkloadKey, Throwable> causes) {
        super("The database refuses the rows of " + causes.keySet());
        this.causes = causes;
    }

    public Map<WorkloadKey, Throwable> causes() {
        return causes;
    }
}
