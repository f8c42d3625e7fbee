package dev.federation.api.manifest;

import org.jspecify.annotations.Nullable;

/**
 * Query parameters that win over the Placement document. A blank one overrides nothing, so that a pipeline's unset
 * variable cannot widen the choice to every cluster.
 *
 * @param clusterSelector in the syntax of {@code kubectl -l}
 */
public record PlacementOverrides(
        @Nullable String clusterSelector, @Nullable String strategy) {
    public static final PlacementOverrides NONE = new PlacementOverrides(null, null);
}
