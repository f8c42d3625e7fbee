package dev.federation.server.core.scheduling.queue;

import java.util.UUID;
import java.util.function.Supplier;

/** The queue's own work on one workload has thrown. */
public final class QueueFailure extends RuntimeException {
    private final UUID workload;

    private QueueFailure(UUID workload, Throwable cause) {
        super("The scheduling queue failed on workload " + workload, cause);
        this.workload = workload;
    }

    /** Runs the work, and blames the workload if it throws. Where calls are nested, the innermost decides. */
    static <T> T blame(UUID workload, Supplier<T> work) {
        try {
            return work.get();
        } catch (QueueFailure blamed) {
            throw blamed;
        } catch (RuntimeException | StackOverflowError e) {
            throw new QueueFailure(workload, e);
        }
    }

    public UUID workload() {
        return workload;
    }
}
