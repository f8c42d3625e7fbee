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
 * A runnable other than a Pod, or one that such a runnable made.
 *
 * @param editStamp changes whenever it is edited, and not with its status
 * @param spec only the fields that say how many pods there should be, by when, and how their ends are counted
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

    /** Whether its status is about its present spec. */
    public boolean observed() {
        return status.path("observedGeneration").longValue(0) >= generation;
    }

    /** For a Job. */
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

    /** A number in its status, where Kubernetes leaves out zeros. */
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
