package dev.federation.agent.status;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.cache.KubeTimestamps;
import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.StatusCause;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether a finished Job succeeded. Its own conditions do not tell an evicted pod from one that ended by
 * itself.
 */
final class JobOutcome {
    /** A disruption whose time is unknown counts as the latest end. */
    private static final Comparator<ObservedPod> BY_END = Comparator.comparing((ObservedPod pod) ->
                    pod.disruption() != null && pod.endedAt().isEmpty())
            .thenComparing(ObservedPod::endedAt)
            .thenComparing(pod -> pod.disruption() != null)
            .thenComparing(pod -> pod.metadata().name());

    private JobOutcome() {}

    static ComputedStatus of(ObservedController job, List<ObservedPod> pods) {
        Optional<StatusCause> failure = StatusCause.ofCondition(job.status(), "Failed", true);
        if (failure.isPresent()) {
            return ComputedStatus.failed(
                    failure.get(), culprit(job, failure.get(), pods).orElse(null));
        }
        return falseSuccess(job, pods)
                .map(pod -> ComputedStatus.failed(requireNonNull(pod.disruption()), pod))
                .orElse(ComputedStatus.SUCCEEDED);
    }

    /** Whether enough pods are known to have run to their own end. */
    static boolean isSuccessProved(ObservedController job, List<ObservedPod> pods) {
        // A work queue has no completions, and each of its pods must have come to its own end.
        int completions = job.spec().path("completions").intValue(Math.max(1, job.count("succeeded")));
        int needed = job.spec().has("successPolicy") ? Math.min(completions, job.count("succeeded")) : completions;
        return pods.stream().filter(ObservedPod::succeeded).count() >= needed;
    }

    /**
     * Whether the Job waits for a deleted pod to stop before counting it, and so always counts an exit with 0 as a
     * success. Any other Job counts a deleted pod as failed, unless it stops before the controller has looked.
     */
    static boolean countsPodsOnceStopped(ObservedController job) {
        return job.spec().path("podReplacementPolicy").stringValue("").equals("Failed")
                || job.spec().has("podFailurePolicy");
    }

    /** A pod that something else ended, and that the Job has counted among its completions. */
    private static Optional<ObservedPod> falseSuccess(ObservedController job, List<ObservedPod> pods) {
        if (isSuccessProved(job, pods)) {
            return Optional.empty();
        }
        // A success may be unproved only because its pod is gone. But if the Job counts fewer failures than we saw, it
        // has counted a disrupted pod as a success.
        boolean tooFewFailures = pods.stream().filter(ObservedPod::failed).count() > job.count("failed");
        // A pod may be deleted before the watch shows its exit. The Job still counts it, unless it has a
        // podFailurePolicy.
        boolean countsUnseenExits = tooFewFailures && !job.spec().has("podFailurePolicy");
        return pods.stream()
                .filter(pod -> pod.disruption() != null)
                .filter(pod -> pod.phase().equals("Succeeded") || (countsUnseenExits && pod.exit() == null))
                .filter(pod -> tooFewFailures || countsPodsOnceStopped(job))
                .max(BY_END);
    }

    /** The last pod to fail before the Job gave up, or else the last of those that the Job stopped afterwards. */
    private static Optional<ObservedPod> culprit(ObservedController job, StatusCause failure, List<ObservedPod> pods) {
        List<ObservedPod> ended = pods.stream()
                .filter(pod -> !pod.succeeded() && (pod.exit() != null || pod.disruption() != null))
                .toList();
        Instant gaveUpAt = KubeTimestamps.ofCondition(job.status(), "FailureTarget")
                .or(() -> KubeTimestamps.ofCondition(job.status(), "Failed"))
                .orElse(Instant.EPOCH);
        List<ObservedPod> before =
                ended.stream().filter(pod -> !deletedSince(pod, gaveUpAt)).toList();
        // Timestamps have whole seconds. A pod deleted in the second that the Job gave up is the cause only if nothing
        // else explains the failure.
        boolean accountedFor = switch (failure.reason()) {
            case "DeadlineExceeded" -> true;
            case "BackoffLimitExceeded" ->
                before.size() > job.spec().path("backoffLimit").intValue(6) || restartsInPlace(job);
            default -> !before.isEmpty();
        };
        List<ObservedPod> causes = accountedFor
                ? before
                : ended.stream()
                        .filter(pod -> !deletedSince(pod, gaveUpAt.plusSeconds(1)))
                        .toList();
        return causes.stream().max(BY_END).or(() -> ended.stream().max(BY_END).map(ObservedPod::undisrupted));
    }

    /** Whether the Job has {@code restartPolicy: OnFailure}. It then deletes a pod that has restarted too often. */
    static boolean restartsInPlace(ObservedController job) {
        return job.spec().path("restartPolicy").stringValue("").equals("OnFailure");
    }

    private static boolean deletedSince(ObservedPod pod, Instant time) {
        Instant deletedAt = pod.termination().deletedAt();
        return pod.termination().plainDelete() && deletedAt != null && !deletedAt.isBefore(time);
    }
}
