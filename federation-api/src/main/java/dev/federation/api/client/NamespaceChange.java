package dev.federation.api.client;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to set on a namespace. A null field stays as it is.
 *
 * @param quota Kubernetes quantities by resource. It replaces the whole quota, so an empty map removes that
 */
public record NamespaceChange(
        @Nullable Map<String, String> quota, @Nullable Integer weight) {}
