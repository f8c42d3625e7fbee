package dev.federation.server.lifecycle;

import dev.federation.api.facts.PodSet;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.RunnableStatus;

/** What a pipeline can wait for. Each is about the latest revision. */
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
        Attempt attempt = workload.attempt();
        if (attempt == null
                || attempt.goal() != Order.Goal.RUN
                || attempt.order().revision().number() != workload.revision().number()) {
            return false;
        }
        boolean running = attempt.reported()
                && attempt.sighting().applied()
                && Status.of(workload).phase() == Phase.RUNNING;
        return switch (this) {
            case PLACED -> true;
            case RUNNING -> running;
            case DONE -> running && attempt.content().podSets().stream().allMatch(pods -> isDone(attempt, pods));
        };
    }

    /** Whether the latest revision has failed, or is an update that its cluster rejects as invalid. */
    public static boolean outOfReach(Workload workload) {
        Outcome outcome = workload.outcome();
        if (outcome != null) {
            return !outcome.succeeded();
        }
        return workload.presence()
                .filter(attempt ->
                        attempt.sighting().revision() == workload.revision().number())
                .filter(attempt -> attempt.probation() == null)
                .map(attempt -> attempt.sighting().refusal())
                .filter(refusal -> refusal.everywhere() || refusal.reason().equals(Outcome.INVALID))
                .isPresent();
    }

    private static boolean isDone(Attempt attempt, PodSet pods) {
        RunnableStatus.State goal = pods.finishes() ? RunnableStatus.State.SUCCEEDED : RunnableStatus.State.AVAILABLE;
        return attempt.sighting()
                .of(attempt.content().objectOf(pods))
                .filter(status -> status.state() == goal)
                .isPresent();
    }
}
