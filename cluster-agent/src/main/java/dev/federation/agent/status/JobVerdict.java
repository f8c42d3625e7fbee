package dev.federation.agent.status;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Judges a Job. */
final class JobVerdict {
    private JobVerdict() {}

    static Verdict of(Evidence evidence, SeenController job) {
        Optional<Cause> failure = condition(job, "Failed");
        if (failure.isPresent() || condition(job, "Complete").isPresent()) {
            if (!evidence.podsConfirmed() && !podsCaughtUp(evidence, job)) {
                // The Job's watch has overtaken the pods', and an outcome is reported only once.
                return new Verdict(State.RUNNING, 0, Start.BOUND, null, null, true);
            }
            return failure.map(cause -> Verdict.failed(cause, culprit(evidence)))
                    .orElse(Verdict.SUCCEEDED);
        }
        if (condition(job, "FailureTarget").isPresent()
                || condition(job, "SuccessCriteriaMet").isPresent()) {
            return new Verdict(State.RUNNING, 0, Start.BOUND, null, null, false);
        }
        if (job.spec().path("suspend").booleanValue(false)) {
            return Verdict.underway(evidence, 0, Start.HELD, new Cause("Suspended", "the Job is suspended"));
        }
        int succeeded = Math.max(job.count("succeeded"), evidence.count(SeenPod::succeeded));
        int wanted = wantedPods(job.spec(), succeeded, evidence.countLive(pod -> true));
        return Verdict.underway(
                evidence, wanted, Verdict.start(evidence, wanted), Verdict.waitingFor(evidence, wanted));
    }

    /** A Job without {@code completions} starts no more pods once one has succeeded. */
    static int wantedPods(JsonNode spec, int succeeded, int live) {
        if (spec.path("suspend").booleanValue(false)) {
            return 0;
        }
        int parallelism = spec.path("parallelism").intValue(1);
        int remaining = spec.hasNonNull("completions")
                ? spec.path("completions").intValue(1) - succeeded
                : succeeded > 0 ? live : parallelism;
        return Math.max(0, Math.min(parallelism, remaining));
    }

    private static boolean podsCaughtUp(Evidence evidence, SeenController job) {
        return evidence.count(pod -> !pod.finished()) == 0
                && evidence.count(SeenPod::failed) >= job.count("failed")
                && evidence.count(SeenPod::succeeded) >= job.count("succeeded");
    }

    /** The last pod to fail by itself. Those that the Job controller stopped afterwards come second. */
    private static @Nullable SeenPod culprit(Evidence evidence) {
        return evidence.pods().stream()
                .filter(pod -> pod.exit() != null && !pod.succeeded())
                .max(Comparator.comparing((SeenPod pod) -> !pod.metadata().terminating())
                        .thenComparing(pod -> requireNonNull(pod.exit()).finishedAt())
                        .thenComparing(pod -> pod.metadata().name()))
                .orElse(null);
    }

    private static Optional<Cause> condition(SeenController job, String type) {
        return Cause.ofCondition(job.status(), type, true);
    }
}
