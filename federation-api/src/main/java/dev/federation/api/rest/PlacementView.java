package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.federation.api.wire.PodStatus;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A workload's part in one cluster.
 *
 * @param readyReplicas zero while the cluster cannot be seen
 * @param lastSeen when the cluster was last heard; only while it cannot be seen
 * @param leaving {@code Lost}, {@code Drained} or {@code Displaced}, if this copy runs only until it has been replaced
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PlacementView(
        String cluster,
        int attempt,
        int revision,
        int replicas,
        int readyReplicas,
        @Nullable Instant lastSeen,
        @Nullable String leaving,
        List<PodStatus> pods) {}
