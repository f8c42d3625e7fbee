package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A workload.
 *
 * @param done whether every Job and finishing Pod has succeeded, and every service is rolled out and available
 * @param replicas the sum over its placements, except those that are leaving and have been replaced
 * @param readyReplicas the sum over all its placements
 * @param permit only while it waits for its checks
 * @param placements the current ones, or the last of a finished workload
 * @param warnings about the manifest; only in the reply to a submission
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record WorkloadView(
        String namespace,
        String name,
        UUID id,
        int revision,
        Map<String, String> labels,
        Phase phase,
        boolean done,
        int replicas,
        int readyReplicas,
        @Nullable Integer exitCode,
        @Nullable String reason,
        @Nullable String message,
        Instant createdAt,
        @Nullable Instant finishedAt,
        List<CheckView> checks,
        @Nullable PermitView permit,
        List<PlacementView> placements,
        @Nullable List<String> warnings) {}
