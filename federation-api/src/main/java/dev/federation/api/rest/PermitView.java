package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The terms of a workload that is waiting for its checks.
 *
 * @param cluster the one that the checks were asked about
 * @param roomHeldUntil null if no room is held for it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PermitView(
        String cluster, Instant askedAt, @Nullable Instant roomHeldUntil, Instant timesOutAt) {}
