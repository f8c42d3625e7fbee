package dev.federation.lab.demo;

import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import java.util.Locale;
import java.util.Objects;

/** A manifest in {@code examples/}, and what should become of it. */
enum Example {
    HELLO_JOB,
    FAILING_JOB,
    WEB,
    GPU_JOB,
    TOO_BIG_JOB,
    GATED;

    boolean endedAsMeant(WorkloadView workload) {
        return switch (this) {
            case HELLO_JOB, GPU_JOB -> workload.phase() == Phase.SUCCEEDED;
            case FAILING_JOB -> workload.phase() == Phase.FAILED && Objects.equals(workload.exitCode(), 3);
            case WEB, GATED -> workload.done();
            case TOO_BIG_JOB -> "Unschedulable".equals(workload.reason());
        };
    }

    String workload() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** From the repository's root. */
    String file() {
        return "examples/" + workload() + ".yaml";
    }
}
