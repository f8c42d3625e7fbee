package dev.federation.agent.status;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.PodTermination;
import dev.federation.agent.cache.StatusCause;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Arrays;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Computes the status of a Job. */
final class JobStatusRules {
    private JobStatusRules() {}

    static ComputedStatus of(StatusInputs inputs, ObservedController job) {
        if (job.finished()) {
            return finished(inputs, job);
        }
        if (condition(job, "FailureTarget").isPresent()
                || condition(job, "SuccessCriteriaMet").isPresent()) {
            return new ComputedStatus(State.RUNNING, 0, Start.BOUND, null, null, false);
        }
        if (job.spec().path("suspend").booleanValue(false)) {
            return ComputedStatus.underway(inputs, 0, Start.HELD, new StatusCause("Suspended", "the Job is suspended"));
        }
        int succeeded = Math.max(job.count("succeeded"), inputs.count(ObservedPod::succeeded));
        int wanted = wantedPods(job.spec(), succeeded + failedIndexes(job), inputs.countLive(pod -> true));
        return ComputedStatus.underway(
                inputs,
                wanted,
                ComputedStatus.start(inputs, wanted),
                ComputedStatus.waitingFor(inputs, wanted, pod -> true));
    }

    /** A Job without {@code completions} starts no more pods once one has succeeded. */
    static int wantedPods(JsonNode spec, int ended, int live) {
        if (spec.path("suspend").booleanValue(false)) {
            return 0;
        }
        int parallelism = spec.path("parallelism").intValue(1);
        int remaining = spec.hasNonNull("completions")
                ? spec.path("completions").intValue(1) - ended
                : ended > 0 ? live : parallelism;
        return Math.max(0, Math.min(parallelism, remaining));
    }

    /** How many indexes have failed for good. They are written as in {@code 1,3-5}. */
    private static int failedIndexes(ObservedController job) {
        return Arrays.stream(job.status().path("failedIndexes").stringValue("").split(",", -1))
                .filter(range -> !range.isEmpty())
                .map(range -> range.split("-", -1))
                .mapToInt(ends -> Integer.parseInt(ends[ends.length - 1]) - Integer.parseInt(ends[0]) + 1)
                .sum();
    }

    /**
     * Waits for the pods' states before giving an outcome: the Job's watch can be ahead of the pods' watch, and an
     * outcome is reported only once.
     */
    private static ComputedStatus finished(StatusInputs inputs, ObservedController job) {
        if (!inputs.podsConfirmed() && !podsCaughtUp(inputs, job)) {
            return new ComputedStatus(State.RUNNING, 0, Start.BOUND, null, null, true);
        }
        Optional<StatusCause> failure = condition(job, "Failed");
        boolean explained = failure.map(cause -> cause.reason().equals("DeadlineExceeded")
                        || inputs.count(pod -> pod.failed() || pod.exit() != null || pod.disruption() != null) > 0)
                .orElseGet(() -> JobOutcome.isSuccessProved(job, inputs.pods()));
        if (!explained
                && inputs.count(pod -> !pod.finished()
                                && (failure.isEmpty() || !pod.metadata().terminating()))
                        > 0) {
            // The live read did not find this pod finished, so only the watch can still show how it ended.
            return new ComputedStatus(State.RUNNING, 0, Start.BOUND, null, null, false);
        }
        ComputedStatus computed = JobOutcome.of(job, inputs.pods());
        if (explained || inputs.count(ObservedPod::succeeded) > 0) {
            return computed;
        }
        String unseen = "the pods of " + inputs.item().ref() + " were deleted before the agent saw how they ended";
        if (failure.isPresent()) {
            StatusCause given = failure.get();
            return JobOutcome.restartsInPlace(job)
                    ? computed
                    : vanished(unseen + "; the Job says " + given.reason() + ": " + given.message());
        }
        return computed.state() == State.SUCCEEDED && JobOutcome.countsPodsOnceStopped(job)
                ? vanished(unseen + ". The Job is complete, but it also counts an evicted pod that exits with 0")
                : computed;
    }

    private static ComputedStatus vanished(String message) {
        return ComputedStatus.failed(new StatusCause(PodTermination.VANISHED, message), null);
    }

    private static boolean podsCaughtUp(StatusInputs inputs, ObservedController job) {
        return inputs.count(pod -> !pod.finished()) == 0
                && inputs.count(ObservedPod::failed) >= job.count("failed")
                && inputs.count(pod -> pod.phase().equals("Succeeded")) >= job.count("succeeded");
    }

    private static Optional<StatusCause> condition(ObservedController job, String type) {
        return StatusCause.ofCondition(job.status(), type, true);
    }
}
