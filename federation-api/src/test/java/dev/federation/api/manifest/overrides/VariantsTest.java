package dev.federation.api.manifest.overrides;

import static dev.federation.api.manifest.Manifests.POD;
import static dev.federation.api.manifest.Manifests.overrides;
import static dev.federation.api.manifest.Manifests.placed;
import static dev.federation.api.manifest.Manifests.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import dev.federation.api.label.Requirement.Operator;
import dev.federation.api.manifest.overrides.BundleOverrides.Variant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class VariantsTest {
    private static final List<String> KEYS = List.of("a", "b", "c");
    private static final List<String> VALUES = List.of("p", "q", "");

    @Property(tries = 300)
    void thereIsAVariantForExactlyTheSetsThatSomeLabelsSelect(@ForAll("selectors") List<LabelSelector> selectors) {
        String[] written = selectors.stream().map(VariantsTest::written).toArray(String[]::new);
        Set<List<Integer>> selected = allLabels().stream()
                .map(labels -> IntStream.range(0, selectors.size())
                        .filter(i -> selectors.get(i).matches(labels))
                        .boxed()
                        .toList())
                .filter(set -> !set.isEmpty())
                .collect(Collectors.toSet());

        assertThat(read(placed(overrides(written), POD)).overrides().variants())
                .extracting(Variant::patches)
                .containsExactlyInAnyOrderElementsOf(selected);
    }

    @Provide
    Arbitrary<List<LabelSelector>> selectors() {
        return Combinators.combine(
                        Arbitraries.of(KEYS),
                        Arbitraries.of(Operator.IN, Operator.NOT_IN, Operator.EXISTS, Operator.DOES_NOT_EXIST),
                        Arbitraries.of(VALUES).list().ofMinSize(1).ofMaxSize(3))
                .as((key, operator, values) -> new Requirement(
                        key, operator, operator == Operator.IN || operator == Operator.NOT_IN ? values : List.of()))
                .list()
                .ofMaxSize(3)
                .map(LabelSelector::new)
                .filter(selector -> allLabels().stream().anyMatch(selector::matches))
                .list()
                .ofMaxSize(8);
    }

    private static String written(LabelSelector selector) {
        return "{clusterSelector: {matchExpressions: %s}, target: {kind: Pod}, patch: []}"
                .formatted(Json.MAPPER.writeValueAsString(selector.requirements()));
    }

    private static List<Map<String, String>> allLabels() {
        List<Map<String, String>> all = new ArrayList<>(List.of(Map.of()));
        for (String key : KEYS) {
            for (Map<String, String> without : List.copyOf(all)) {
                Stream.concat(VALUES.stream(), Stream.of("unnamed")).forEach(value -> {
                    Map<String, String> with = new HashMap<>(without);
                    with.put(key, value);
                    all.add(with);
                });
            }
        }
        return all;
    }
}
