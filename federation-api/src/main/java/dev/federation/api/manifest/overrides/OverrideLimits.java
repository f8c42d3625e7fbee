package dev.federation.api.manifest.overrides;

import dev.federation.api.label.LabelSelector;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.manifest.parse.ParsedManifest;
import dev.federation.api.manifest.validate.OverrideEntry;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Bounds the time and memory that one Placement's overrides take. Past a limit, the manifest is too large. */
final class OverrideLimits {
    static final int MAX_OVERRIDES = 1000;
    static final int MAX_VARIANTS = 512;
    static final int MAX_SELECTOR_TERMS = 2000;

    private static final TreeSize BUNDLE =
            new TreeSize(ParsedManifest.MAX_VALUES, ParsedManifest.MAX_EXPANDED_BYTES, ParsedManifest.MAX_DEPTH);
    private static final TreeSize READ = new TreeSize(5_000_000, 256 << 20, Integer.MAX_VALUE);
    private static final TreeSize KEPT = new TreeSize(500_000, 32 << 20, Integer.MAX_VALUE);

    /** In bytes, for a tree that holds only small objects. */
    private static final int MEMORY_PER_VALUE = 200;

    private final ManifestDocument source;
    private TreeSize read = TreeSize.ZERO;
    private TreeSize kept = TreeSize.ZERO;

    OverrideLimits(ManifestDocument source) {
        this.source = source;
    }

    /** The sets of overrides that could apply to one cluster together, smallest first. */
    List<BitSet> combinations(List<OverrideEntry> overrides) {
        if (overrides.size() > MAX_OVERRIDES) {
            throw tooLarge("a Placement may hold at most " + MAX_OVERRIDES);
        }
        List<LabelSelector> all =
                overrides.stream().map(OverrideEntry::clusterSelector).toList();
        List<LabelSelector> distinct = all.stream().distinct().toList();
        int terms = distinct.stream()
                .flatMap(selector -> selector.requirements().stream())
                .mapToInt(requirement -> Math.max(1, requirement.values().size()))
                .sum();
        if (terms > MAX_SELECTOR_TERMS) {
            throw tooLarge("their selectors name more than " + MAX_SELECTOR_TERMS + " values");
        }
        int[] selectorOf = all.stream().mapToInt(distinct::indexOf).toArray();
        return SelectorCombinations.of(distinct, MAX_VARIANTS)
                .orElseThrow(() -> tooLarge("their selectors can match a cluster in more than " + MAX_VARIANTS
                        + " combinations; select by fewer different labels"))
                .stream()
                .map(set -> IntStream.range(0, selectorOf.length)
                        .filter(override -> set.get(selectorOf[override]))
                        .collect(BitSet::new, BitSet::set, BitSet::or))
                .toList();
    }

    /** A patched bundle is sent to an agent like any other, so the same limits apply. */
    void checkPatched(TreeSize size) {
        if (size.exceeds(BUNDLE)) {
            throw tooLarge("they take the bundle past " + stated(BUNDLE) + ", or " + BUNDLE.depth() + " levels");
        }
        checkMemory(size);
    }

    /** The bundle, its patched copy and the variants computed so far are all in memory at once. */
    void checkMemory(TreeSize bundle) {
        if ((2 * bundle.values() + kept.values()) * MEMORY_PER_VALUE > ParsedManifest.MAX_MEMORY_BYTES) {
            throw tooLarge("they and the bundle take more than " + ParsedManifest.memoryLimit());
        }
    }

    void countRead(TreeSize size) {
        read = read.plus(size);
        if (read.exceeds(READ)) {
            throw tooLarge("checking the bundle under each of their combinations reads more than " + stated(READ));
        }
    }

    void countKept(TreeSize size) {
        kept = kept.plus(size);
        if (kept.exceeds(KEPT)) {
            throw tooLarge(
                    "they and the objects that each of their combinations changes are more than " + stated(KEPT));
        }
        checkMemory(TreeSize.ZERO);
    }

    private static String stated(TreeSize limit) {
        return limit.values() + " values or " + (limit.bytes() >> 20) + " MiB";
    }

    private ManifestException tooLarge(String problem) {
        return source.refused(ManifestException.Kind.TOO_LARGE, "spec.overrides: " + problem);
    }
}
