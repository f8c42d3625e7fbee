package dev.federation.api.client;

import dev.federation.api.rest.WorkloadView;
import org.jspecify.annotations.Nullable;

/**
 * A change that a watch has seen.
 *
 * @param type {@code workload}, {@code deleted}, or {@code left} for one that matches the query no more
 * @param workload only for the first of these
 */
public record WorkloadEvent(
        String type,
        String namespace,
        String name,
        @Nullable WorkloadView workload) {}
