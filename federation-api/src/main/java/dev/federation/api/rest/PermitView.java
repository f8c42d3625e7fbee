package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The cluster and the deadlines of a workload that is waiting for its checks.
 *
 * @param cluster the cluster that the checks were asked about
 * @param roomHeldUntil null if no room is held for the workload
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PermitView(
        String cluster, Instant askedAt, @Nullable Instant roomHeldUntil, Instant timesOutAt) {}
