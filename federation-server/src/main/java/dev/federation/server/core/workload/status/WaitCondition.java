package dev.federation.server.core.workload.status;

import dev.federation.api.rest.Phase;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import java.util.List;

/** What a pipeline can wait for. Each is about the latest revision, in every cluster that is to have it. */
public enum WaitCondition {
    PLACED,
    RUNNING,
    /** Every Job and finishing Pod has succeeded, and every service is rolled out and available. */
    DONE;

    public boolean reachedBy(Workload workload) {
        Outcome outcome = workload.outcome();
        if (outcome != null) {
            return outcome.succeeded();
        }
        Revision latest = workload.revision();
        List<Attempt> staying = workload.staying();
        boolean placed = workload.queue().why() == null
                && workload.isCovered()
                && staying.stream().allMatch(attempt -> attempt.isActive() && attempt.isAt(latest));
        boolean running = placed
                && staying.stream().allMatch(attempt -> attempt.isApplied() && attempt.runs())
                && WorkloadStatus.of(workload).phase() == Phase.RUNNING;
        return switch (this) {
            case PLACED -> placed;
            case RUNNING -> running;
            case DONE ->
                running
                        && staying.stream().allMatch(Attempt::isDone)
                        && latest.policy().isExact(latest, staying);
        };
    }

    /** Whether the latest revision has failed, has halted, or is an update that its cluster rejects as invalid. */
    public static boolean outOfReach(Workload workload) {
        Outcome outcome = workload.outcome();
        if (outcome != null) {
            return !outcome.succeeded();
        }
        int latest = workload.revision().number();
        List<Attempt> heard =
                workload.attempts(one -> one.stays() && one.observed().revision() == latest);
        return workload.halt() != null || heard.stream().anyMatch(Attempt::isInvalidUpdate);
    }
}
