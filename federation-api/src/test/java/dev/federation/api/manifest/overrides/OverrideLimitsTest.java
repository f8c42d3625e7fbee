package dev.federation.api.manifest.overrides;

import static dev.federation.api.manifest.Manifests.DEPLOYMENT;
import static dev.federation.api.manifest.Manifests.POD;
import static dev.federation.api.manifest.Manifests.assertRefused;
import static dev.federation.api.manifest.Manifests.object;
import static dev.federation.api.manifest.Manifests.override;
import static dev.federation.api.manifest.Manifests.overrides;
import static dev.federation.api.manifest.Manifests.placed;
import static dev.federation.api.manifest.Manifests.read;
import static dev.federation.api.manifest.parse.ManifestException.Kind.TOO_LARGE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverrideLimitsTest {
    private static final String SCALE = "{op: replace, path: /spec/replicas, value: 5}";

    @Test
    void aHundredClustersHaveTheirOwnBesideThoseOfRegionsAndOfAll() {
        String own = many(100, i -> override("federation.dev/cluster: c" + i, "kind: Deployment", SCALE));
        String regions = many(3, i -> override("region: r" + i, "kind: Deployment", SCALE));

        assertThat(read(placed(overrides(override("", "kind: Deployment", SCALE), regions, own), DEPLOYMENT))
                        .overrides()
                        .variants())
                .hasSize(101 * 4)
                .allMatch(variant ->
                        variant.problem() == null && variant.patches().contains(0));
    }

    @Test
    void combinationsAreLimited() {
        IntFunction<String> own = i -> override("name: c" + i, "kind: Pod", "");

        assertThat(read(placed(overrides(many(512, own)), POD)).overrides().variants())
                .hasSize(512);
        assertRefused(TOO_LARGE, placed(overrides(many(513, own)), POD)).contains("more than 512 combinations");
        assertRefused(TOO_LARGE, placed(overrides(many(60, i -> override("k" + i + ": a", "kind: Pod", ""))), POD))
                .contains("more than 512 combinations");
    }

    @Test
    void overridesAndTheirSelectorsAreLimited() {
        assertRefused(TOO_LARGE, placed(overrides(many(1001, i -> override("", "kind: Pod", ""))), POD))
                .endsWith("spec.overrides: a Placement may hold at most 1000");
        assertRefused(TOO_LARGE, placed(overrides(override(many(2001, i -> "k" + i + ": a"), "kind: Pod", "")), POD))
                .endsWith("their selectors name more than 2000 values");
    }

    @Test
    void copiesCannotGrowADocumentPastTheLimitsOfABundle() {
        String doubling = many(40, i -> "{op: copy, from: /spec, path: /spec/k" + i + "}");
        String nesting = many(100, i -> "{op: copy, from: /spec, path: /spec/k}");

        for (String patch : List.of(doubling, nesting)) {
            assertRefused(TOO_LARGE, placed(overrides(override("", "kind: Pod", patch)), POD))
                    .endsWith("they take the bundle past 500000 values or 16 MiB, or 100 levels");
        }
    }

    @Test
    void whatIsReadAndKeptForAllCombinationsIsLimited() {
        String large = object("v1", "ConfigMap", "data: {a: " + "x".repeat(1 << 20) + "}");
        String note = "{op: add, path: /metadata/annotations, value: {a: b}}";

        assertRefused(TOO_LARGE, placed(overrides(many(257, i -> override("a: c" + i, "kind: Pod", note))), POD, large))
                .endsWith("reads more than 5000000 values or 256 MiB");
        assertRefused(TOO_LARGE, placed(overrides(many(33, i -> override("a: c" + i, "kind: ConfigMap", note))), large))
                .endsWith("are more than 500000 values or 32 MiB");
    }

    private static String many(int count, IntFunction<String> each) {
        return IntStream.range(0, count).mapToObj(each).collect(Collectors.joining(",\n"));
    }
}
