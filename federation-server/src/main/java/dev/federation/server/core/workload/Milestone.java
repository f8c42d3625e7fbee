package dev.federation.server.core.workload;

import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.Phase;
import java.util.List;
import java.util.stream.Stream;

/** What a pipeline can wait for. Each is about the latest revision, in every cluster that is to have it. */
public enum Milestone {
    PLACED,
    RUNNING,
    /** Every Job and finishing Pod has succeeded, and every service is rolled out and available. */
    DONE;

    public boolean reachedBy(Workload workload) {
        Outcome outcome = workload.outcome();
        if (outcome != null) {
            return outcome.succeeded();
        }
        List<Attempt> staying = workload.staying();
        if (workload.waiting().why() != null
                || !Departing.isCovered(workload)
                || !staying.stream()
                        .allMatch(attempt -> attempt.goal() == Order.Goal.RUN && attempt.isAt(workload.revision()))) {
            return false;
        }
        boolean running = staying.stream().allMatch(attempt -> attempt.isApplied() && attempt.runs())
                && WorkloadStatus.of(workload).phase() == Phase.RUNNING;
        return switch (this) {
            case PLACED -> true;
            case RUNNING -> running;
            case DONE -> running && staying.stream().allMatch(Attempt::isDone) && hasNoSurplus(workload);
        };
    }

    /** Whether the latest revision has failed, has been halted, or is an update that its cluster rejects as invalid. */
    public static boolean outOfReach(Workload workload) {
        Outcome outcome = workload.outcome();
        if (outcome != null) {
            return !outcome.succeeded();
        }
        return workload.rollout().halt() != null
                || workload.staying().stream()
                        .filter(attempt -> attempt.sighting().revision()
                                        == workload.revision().number()
                                && attempt.probation() == null)
                        .flatMap(attempt -> Stream.ofNullable(attempt.sighting().refusal()))
                        .anyMatch(RollingOut::isHopeless);
    }

    private static boolean hasNoSurplus(Workload workload) {
        return workload.placement().replicas() != Spread.DIVIDED
                || QueuedWorkloads.isDivided(workload.revision(), workload.staying());
    }
}
