package dev.federation.agent.cache;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A runnable other than a Pod, or a ReplicaSet or Job that such a runnable made.
 *
 * @param editStamp a hash that changes whenever the object is edited, but not when only its status changes
 * @param spec only the fields that say how many pods there should be, by when, and how ended pods are counted
 */
public record ObservedController(
        ObservedMetadata metadata,
        RunnableKind kind,
        long generation,
        String editStamp,
        Instant createdAt,
        JsonNode spec,
        JsonNode status)
        implements ObservedObject {
    private static final List<String> SPEC_FIELDS = List.of(
            "replicas",
            "parallelism",
            "completions",
            "suspend",
            "paused",
            "podManagementPolicy",
            "updateStrategy",
            "ordinals",
            "progressDeadlineSeconds",
            "backoffLimit",
            "podReplacementPolicy",
            "podFailurePolicy",
            "successPolicy",
            "successfulJobsHistoryLimit",
            "failedJobsHistoryLimit");

    public static ObservedController of(RunnableKind kind, JsonNode object) {
        ObjectNode spec = Json.MAPPER.createObjectNode();
        for (String field : SPEC_FIELDS) {
            object.path("spec").optional(field).ifPresent(value -> spec.set(field, value));
        }
        object.at("/spec/template/spec").optional("restartPolicy").ifPresent(value -> spec.set("restartPolicy", value));
        object.at("/spec/jobTemplate/spec")
                .optional("ttlSecondsAfterFinished")
                .ifPresent(value -> spec.set("ttlSecondsAfterFinished", value));
        return new ObservedController(
                ObservedMetadata.of(object),
                kind,
                object.at("/metadata/generation").longValue(0),
                editStamp(object.path("metadata")),
                KubeTimestamps.of(object.at("/metadata/creationTimestamp")).orElse(Instant.EPOCH),
                spec,
                object.path("status"));
    }

    /** Whether its controller has seen the present spec, so that the status is up to date. */
    public boolean observed() {
        return status.path("observedGeneration").longValue(0) >= generation;
    }

    /** Whether this Job is complete or has failed. */
    public boolean finished() {
        return isFinishedJob(status);
    }

    public static boolean isFinishedJob(JsonNode status) {
        return StatusCause.ofCondition(status, "Complete", true).isPresent()
                || StatusCause.ofCondition(status, "Failed", true).isPresent();
    }

    public int progressDeadlineSeconds() {
        return spec.path("progressDeadlineSeconds").intValue(600);
    }

    /** A counter in the status. Kubernetes omits zeros, so a missing field is 0. */
    public int count(String field) {
        return status.path(field).intValue(0);
    }

    private static String editStamp(JsonNode metadata) {
        String edited = Stream.of("uid", "generation", "labels", "annotations", "deletionTimestamp")
                .map(field -> metadata.path(field).toString())
                .collect(Collectors.joining(","));
        return UUID.nameUUIDFromBytes(edited.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
