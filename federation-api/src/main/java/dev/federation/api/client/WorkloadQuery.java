package dev.federation.api.client;

import org.jspecify.annotations.Nullable;

/**
 * Which workloads to list or watch. A null field does not filter.
 *
 * @param phase one phase, or several separated by commas
 */
public record WorkloadQuery(
        @Nullable String namespace,
        @Nullable String labelSelector,
        @Nullable String phase,
        @Nullable String cluster) {
    public static WorkloadQuery in(@Nullable String namespace) {
        return new WorkloadQuery(namespace, null, null, null);
    }

    RequestPath path() {
        return (namespace == null ? RequestPath.of("workloads") : RequestPath.of("namespaces", namespace, "workloads"))
                .with("labelSelector", labelSelector)
                .with("phase", phase)
                .with("cluster", cluster);
    }
}
