package dev.federation.api.manifest.overrides;

import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.manifest.validate.BundleObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bundle's per-cluster patches and their results. Every possible result is computed when the bundle is read, so that
 * a cluster that joins later can be scheduled without reading the documents again.
 *
 * @param patches in the order in which they are applied
 * @param variants one for each non-empty set of patches that a cluster's labels could select
 */
public record BundleOverrides(List<Patch> patches, List<Variant> variants) {
    public static final BundleOverrides NONE = new BundleOverrides(List.of(), List.of());

    /**
     * The bundle with one set of patches applied.
     *
     * @param patches the indexes of those patches, ascending
     * @param objects only the objects that the patches change
     * @param podSets only the pod sets that the patches change
     * @param services the selectors of all the bundle's Services
     * @param problem why these patches cannot be applied together; it quotes no Secret. If it is set, {@code objects},
     *     {@code podSets} and {@code services} are empty
     */
    public record Variant(
            List<Integer> patches,
            List<BundleObject> objects,
            List<PodSet> podSets,
            List<LabelSelector> services,
            @Nullable String problem) {}
}
