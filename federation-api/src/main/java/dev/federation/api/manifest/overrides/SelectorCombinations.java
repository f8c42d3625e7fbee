package dev.federation.api.manifest.overrides;

import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the combinations of cluster selectors that can match one cluster at the same time. */
final class SelectorCombinations {
    /**
     * Sets that differ after one label key can become equal after a later key, so this many times the limit is allowed
     * until the last key.
     */
    private static final int SLACK = 4;

    private SelectorCombinations() {}

    /**
     * Every non-empty set of selectors, as indexes, for which some labels match exactly those selectors. Smaller sets
     * come first. The result is absent if there are more than {@code most}.
     */
    static Optional<List<BitSet>> of(List<LabelSelector> selectors, int most) {
        BitSet all = new BitSet();
        all.set(0, selectors.size());
        Set<BitSet> sets = Set.of(all);
        for (List<Condition> conditions : byKey(selectors)) {
            Set<BitSet> narrowed = new LinkedHashSet<>();
            for (BitSet failing : outcomes(conditions)) {
                for (BitSet set : sets) {
                    BitSet left = (BitSet) set.clone();
                    left.andNot(failing);
                    narrowed.add(left);
                }
                if (narrowed.size() > SLACK * most) {
                    return Optional.empty();
                }
            }
            sets = narrowed;
        }
        List<BitSet> found = sets.stream()
                .filter(set -> !set.isEmpty())
                .sorted(Comparator.comparingInt(BitSet::cardinality).thenComparingInt(set -> set.nextSetBit(0)))
                .toList();
        return found.size() > most ? Optional.empty() : Optional.of(found);
    }

    /**
     * Groups the conditions by label key. The most used keys come first, because they split the sets without
     * multiplying them.
     */
    private static List<List<Condition>> byKey(List<LabelSelector> selectors) {
        Map<String, List<Condition>> byKey = new TreeMap<>();
        for (int i = 0; i < selectors.size(); i++) {
            for (Requirement requirement : selectors.get(i).requirements()) {
                byKey.computeIfAbsent(requirement.key(), key -> new ArrayList<>())
                        .add(new Condition(i, requirement));
            }
        }
        return byKey.values().stream()
                .sorted(Comparator.comparingInt(conditions -> -conditions.size()))
                .toList();
    }

    /**
     * For each possible state of one label, the selectors that fail. The label is absent, has a value that no selector
     * names, or has one of the named values.
     */
    private static Set<BitSet> outcomes(List<Condition> conditions) {
        Set<BitSet> outcomes = new LinkedHashSet<>();
        outcomes.add(failing(conditions, null));
        outcomes.add(failing(conditions, "no label's value"));
        conditions.stream()
                .flatMap(condition -> condition.requirement().values().stream())
                .distinct()
                .forEach(value -> outcomes.add(failing(conditions, value)));
        return outcomes;
    }

    private static BitSet failing(List<Condition> conditions, @Nullable String value) {
        BitSet failing = new BitSet();
        conditions.stream()
                .filter(condition -> !condition.requirement().accepts(value))
                .forEach(condition -> failing.set(condition.selector()));
        return failing;
    }

    private record Condition(int selector, Requirement requirement) {}
}
