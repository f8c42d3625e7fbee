package dev.federation.api.client;

import dev.federation.api.rest.SelectorView;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to set on a namespace. A null field stays as it is.
 *
 * @param quota Kubernetes quantities by resource. It replaces the whole quota, so an empty map removes that
 * @param clusterSelector the clusters that the namespace's work may go to. An empty selector selects all
 */
public record NamespaceChange(
        @Nullable Map<String, String> quota,
        @Nullable Integer weight,
        @Nullable SelectorView clusterSelector) {
    /** Leaves the namespace's cluster selector unchanged. */
    public NamespaceChange(@Nullable Map<String, String> quota, @Nullable Integer weight) {
        this(quota, weight, null);
    }
}
