package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.UUID;

/** One try at running a workload in one cluster. A workload's attempts count from 1. */
public record AttemptId(UUID workload, int number) {
    public AttemptId {
        requireNonNull(workload);
    }

    @Override
    public String toString() {
        return workload + "#" + number;
    }
}
