package dev.federation.api.manifest;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Query parameters that take precedence over the Placement document. A blank parameter overrides nothing, so that a
 * pipeline's unset variable cannot widen the choice to every cluster.
 *
 * @param clusterSelector in the syntax of {@code kubectl -l}
 * @param checks the names of checks; an entry may hold several, separated by commas
 */
public record PlacementOverrides(
        @Nullable String clusterSelector, @Nullable String strategy, List<String> checks) {
    public static final PlacementOverrides NONE = new PlacementOverrides(null, null, List.of());
}
