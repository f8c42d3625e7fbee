package dev.federation.agent.status;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.PodTermination;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Arrays;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Judges a Job. */
final class JobVerdict {
    private JobVerdict() {}

    static Verdict of(Evidence evidence, SeenController job) {
        if (job.finished()) {
            return finished(evidence, job);
        }
        if (condition(job, "FailureTarget").isPresent()
                || condition(job, "SuccessCriteriaMet").isPresent()) {
            return new Verdict(State.RUNNING, 0, Start.BOUND, null, null, false);
        }
        if (job.spec().path("suspend").booleanValue(false)) {
            return Verdict.underway(evidence, 0, Start.HELD, new Cause("Suspended", "the Job is suspended"));
        }
        int succeeded = Math.max(job.count("succeeded"), evidence.count(SeenPod::succeeded));
        int wanted = wantedPods(job.spec(), succeeded + failedIndexes(job), evidence.countLive(pod -> true));
        return Verdict.underway(
                evidence, wanted, Verdict.start(evidence, wanted), Verdict.waitingFor(evidence, wanted, pod -> true));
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
    private static int failedIndexes(SeenController job) {
        return Arrays.stream(job.status().path("failedIndexes").stringValue("").split(",", -1))
                .filter(range -> !range.isEmpty())
                .map(range -> range.split("-", -1))
                .mapToInt(ends -> Integer.parseInt(ends[ends.length - 1]) - Integer.parseInt(ends[0]) + 1)
                .sum();
    }

    /** The Job's watch can overtake the pods', and an outcome is reported only once. */
    private static Verdict finished(Evidence evidence, SeenController job) {
        if (!evidence.podsConfirmed() && !podsCaughtUp(evidence, job)) {
            return new Verdict(State.RUNNING, 0, Start.BOUND, null, null, true);
        }
        Optional<Cause> failure = condition(job, "Failed");
        boolean explained = failure.map(cause -> cause.reason().equals("DeadlineExceeded")
                        || evidence.count(pod -> pod.failed() || pod.exit() != null || pod.disruption() != null) > 0)
                .orElseGet(() -> JobOutcome.isProved(job, evidence.pods()));
        if (!explained
                && evidence.count(pod -> !pod.finished()
                                && (failure.isEmpty() || !pod.metadata().terminating()))
                        > 0) {
            // The live read came too late for this pod. Only its watch can still tell how it ended.
            return new Verdict(State.RUNNING, 0, Start.BOUND, null, null, false);
        }
        Verdict verdict = JobOutcome.of(job, evidence.pods());
        if (explained || evidence.count(SeenPod::succeeded) > 0) {
            return verdict;
        }
        String unseen = "the pods of " + evidence.item().ref() + " were deleted before the agent saw how they ended";
        if (failure.isPresent()) {
            Cause given = failure.get();
            return JobOutcome.restartsInPlace(job)
                    ? verdict
                    : vanished(unseen + "; the Job says " + given.reason() + ": " + given.message());
        }
        return verdict.state() == State.SUCCEEDED && JobOutcome.countsPodsOnceStopped(job)
                ? vanished(unseen + ". The Job is complete, but it also counts an evicted pod that exits with 0")
                : verdict;
    }

    private static Verdict vanished(String message) {
        return Verdict.failed(new Cause(PodTermination.VANISHED, message), null);
    }

    private static boolean podsCaughtUp(Evidence evidence, SeenController job) {
        return evidence.count(pod -> !pod.finished()) == 0
                && evidence.count(SeenPod::failed) >= job.count("failed")
                && evidence.count(pod -> pod.phase().equals("Succeeded")) >= job.count("succeeded");
    }

    private static Optional<Cause> condition(SeenController job, String type) {
        return Cause.ofCondition(job.status(), type, true);
    }
}
