package dev.federation.api.manifest.overrides;

import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.manifest.validate.BundleObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a bundle is in the clusters for which it is patched. Every outcome is worked out when the bundle is read, so
 * that a cluster that joins later is judged without a look at the documents.
 *
 * @param patches in the order in which they are applied
 * @param variants one for each set of patches, other than none, that one cluster's labels could select
 */
public record BundleOverrides(List<Patch> patches, List<Variant> variants) {
    public static final BundleOverrides NONE = new BundleOverrides(List.of(), List.of());

    /**
     * The bundle under some of the patches.
     *
     * @param patches their indexes, ascending
     * @param objects only those that they change
     * @param podSets only those that they change
     * @param services the selectors of all its Services
     * @param problem why these patches cannot go together, without any value of a Secret. The lists are then empty
     */
    public record Variant(
            List<Integer> patches,
            List<BundleObject> objects,
            List<PodSet> podSets,
            List<LabelSelector> services,
            @Nullable String problem) {}
}
