package dev.federation.server.core.journal;

import dev.federation.server.core.workload.WorkloadKey;

/**
 * One workload has broken a turn half way, so memory may be inconsistent beyond that workload. The loop reloads from
 * the database, and sets the workload aside without reading its row.
 */
public final class WorkloadFailure extends RuntimeException {

    private final transient WorkloadKey key;

    public WorkloadFailure(WorkloadKey key, Throwable cause) {
        super("Workload " + key + " broke the turn", cause);
        this.key = key;
    }

    /** Runs work on one workload that changes shared state, and so cannot be abandoned half way. */
    public static void blame(WorkloadKey key, Runnable work) {
        try {
            work.run();
        } catch (WorkloadFailure blamed) {
            throw blamed;
        } catch (RuntimeException | StackOverflowError e) {
            throw new WorkloadFailure(key, e);
        }
    }

    public WorkloadKey key() {
        return key;
    }
}
