package dev.federation.server.core.scheduling.fit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BundleFitTest {
    private static Fit fit(ClusterModel cluster, String... documents) {
        return BundleFit.of(Yaml.read("ci", Yaml.bundle(documents)).podSets(), cluster, true);
    }

    @Test
    void thirtyTwoFitAndThirtyThreeDoNotAndNeitherLeavesATrace() {
        ClusterModel cluster = TestFacts.model(TestFacts.nodes(16, 16));

        assertThat(fit(cluster, Yaml.job("j", 32, 1))).isInstanceOf(Fit.Fits.class);
        assertThat(((Fit.NoFit) fit(cluster, Yaml.job("j", 33, 1))).fitted()).isEqualTo(32);
        assertThat(cluster.nodes().resources().used().get("cpu")).isZero();
    }

    @Test
    void theLargestPodChoosesFirst() {
        assertThat(fit(TestFacts.model(TestFacts.nodes(4, 2)), Yaml.pod("small", 2), Yaml.pod("large", 4)))
                .isEqualTo(new Fit.Fits(Map.of("Pod/large", List.of("n0"), "Pod/small", List.of("n1")), Map.of()));
    }

    @Test
    void aSmallerButChoosierPodIsNotCrowdedOut() {
        String choosy = Yaml.pod("choosy", 2).replace("spec: {", "spec: {nodeSelector: {kubernetes.io/hostname: n0}, ");

        assertThat(fit(TestFacts.model(TestFacts.nodes(4, 4)), Yaml.pod("large", 4), choosy))
                .isEqualTo(new Fit.Fits(Map.of("Pod/large", List.of("n1"), "Pod/choosy", List.of("n0")), Map.of()));
    }
}
