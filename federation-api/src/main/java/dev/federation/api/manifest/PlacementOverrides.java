package dev.federation.api.manifest;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Query parameters that win over the Placement document. A blank one overrides nothing, so that a pipeline's unset
 * variable cannot widen the choice to every cluster.
 *
 * @param clusterSelector in the syntax of {@code kubectl -l}
 * @param checks each a name, or several with commas between them
 */
public record PlacementOverrides(
        @Nullable String clusterSelector, @Nullable String strategy, List<String> checks) {
    public static final PlacementOverrides NONE = new PlacementOverrides(null, null, List.of());
}
