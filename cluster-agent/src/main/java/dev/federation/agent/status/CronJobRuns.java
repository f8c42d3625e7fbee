package dev.federation.agent.status;

import dev.federation.agent.cache.KubeTimestamps;
import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.StatusCause;
import dev.federation.api.wire.RunnableStatus.State;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The Jobs that a CronJob has made.
 *
 * @param present the Jobs that are in the cluster
 * @param deleted the last state of the newest deleted Job, if any
 */
public record CronJobRuns(List<ObservedController> present, List<ObservedController> deleted) {
    public static final CronJobRuns NONE = new CronJobRuns(List.of(), List.of());

    public static final Comparator<ObservedController> OLDEST_FIRST = Comparator.comparing(
                    ObservedController::createdAt)
            .thenComparing(job -> job.metadata().name());

    private static final String FAILED = "LastRunFailed";

    /** The UIDs of the Jobs whose pods are shown: the last that has ended, and all active ones. */
    public Set<String> shown() {
        return Stream.concat(last().stream(), present.stream().filter(job -> !job.finished()))
                .map(job -> job.metadata().uid())
                .collect(Collectors.toSet());
    }

    /** Why the last run to end has failed, if it has. */
    Optional<StatusCause> failure(StatusInputs inputs, ObservedController cronJob) {
        Instant succeededAt =
                KubeTimestamps.of(cronJob.status().path("lastSuccessfulTime")).orElse(Instant.MIN);
        return unrecordedFailure(cronJob, succeededAt)
                .or(() -> last()
                        // Ignore this Job if a later run has succeeded, whose own Job was deleted unseen.
                        .filter(job -> !succeededAt.isAfter(endOf(job)))
                        .flatMap(job -> failureOf(job, inputs.pods())))
                .map(what -> new StatusCause(
                        FAILED, "the last run of " + inputs.item().ref() + " failed: " + what));
    }

    private Optional<ObservedController> last() {
        return Stream.concat(present.stream().filter(ObservedController::finished), deleted.stream())
                .max(OLDEST_FIRST);
    }

    private static Optional<String> failureOf(ObservedController job, List<ObservedPod> all) {
        String name = "Job " + job.metadata().name();
        if (!job.finished()) {
            return Optional.of(name + " was deleted before it finished");
        }
        List<ObservedPod> pods = all.stream()
                .filter(pod ->
                        pod.metadata().controllerUid().equals(job.metadata().uid()))
                .toList();
        return Optional.of(JobOutcome.of(job, pods))
                .filter(computed -> computed.state() == State.FAILED)
                .map(ComputedStatus::cause)
                .map(cause -> name + ": " + cause.reason() + (cause.message().isEmpty() ? "" : ": " + cause.message()));
    }

    /**
     * Infers a failure whose Job was deleted unseen. A CronJob that keeps no failed Job still records each success, so
     * a schedule time with no later success means a failure. That does not hold with a TTL, which can delete the Job
     * before the controller has seen its end.
     */
    private Optional<String> unrecordedFailure(ObservedController cronJob, Instant succeededAt) {
        JsonNode spec = cronJob.spec();
        if (spec.path("failedJobsHistoryLimit").intValue(1) != 0
                || spec.has("ttlSecondsAfterFinished")
                || !cronJob.status().path("active").isEmpty()) {
            return Optional.empty();
        }
        return KubeTimestamps.of(cronJob.status().path("lastScheduleTime"))
                .filter(succeededAt::isBefore)
                .filter(due -> Stream.concat(present.stream(), deleted.stream())
                        .allMatch(job -> job.createdAt().isBefore(due)))
                .map(due -> "the Job that was due at " + due + " did not succeed, and is gone");
    }

    private static Instant endOf(ObservedController job) {
        return KubeTimestamps.of(job.status().path("completionTime"))
                .or(() -> KubeTimestamps.ofCondition(job.status(), "Failed"))
                .orElse(job.createdAt());
    }
}
