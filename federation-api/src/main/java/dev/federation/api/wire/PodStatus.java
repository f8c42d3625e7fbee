package dev.federation.api.wire;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * One pod of a workload.
 *
 * @param node null until it is bound
 * @param phase Kubernetes' pod phase
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PodStatus(
        String name,
        @Nullable String node,
        String phase,
        @Nullable Integer exitCode,
        @Nullable String reason) {}
