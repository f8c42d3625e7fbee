package dev.federation.api.client;

import dev.federation.api.rest.WorkloadView;

/** How a wait ended, and the workload at that time. */
public record WaitResult(Outcome outcome, WorkloadView workload) {
    public enum Outcome {
        REACHED,
        FAILED,
        TIMED_OUT
    }
}
