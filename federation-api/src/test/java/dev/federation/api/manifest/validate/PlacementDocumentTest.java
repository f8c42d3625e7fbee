package dev.federation.api.manifest.validate;

import static dev.federation.api.manifest.Manifests.POD;
import static dev.federation.api.manifest.Manifests.assertRefused;
import static dev.federation.api.manifest.Manifests.read;
import static dev.federation.api.manifest.parse.ManifestException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.Toleration;
import dev.federation.api.label.Selectors;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.Manifests;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.model.placement.PermitTerms;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.placement.RolloutTerms;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.model.placement.StrategyName;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlacementDocumentTest {
    private static final String HEAD = "---\napiVersion: federation.dev/v1\nkind: Placement\n";

    @Test
    void itsFieldsAndLabelsAreReadAndItIsNoObject() {
        Bundle bundle = read(POD + HEAD + """
                metadata: {labels: {team: b}}
                spec:
                  clusterSelector: {matchLabels: {env: prod}}
                  tolerations: [{key: spot, operator: Exists}]
                  prefer: [{matchLabels: {site: on-prem}}]
                  strategy: LeastLoaded
                  serviceAffinity: {labels: [zone]}
                  checks: [scan, approval, scan]
                  permit: {holdFor: 1m, timeout: 2h}
                  giveUpAfter: 1h
                  priority: -2
                  startWithin: 1m30s
                  failover: true
                  rollout: {maxConcurrent: 3, progressDeadline: 2m}
                """);

        assertThat(bundle.placement())
                .isEqualTo(new Placement(
                        Selectors.parse("env=prod"),
                        List.of(new Toleration("spot", null, "")),
                        List.of(Selectors.parse("site=on-prem")),
                        StrategyName.LEAST_LOADED,
                        List.of("zone"),
                        new PermitTerms(List.of("approval", "scan"), Duration.ofMinutes(1), Duration.ofHours(2)),
                        0,
                        -2,
                        Duration.ofSeconds(90),
                        Duration.ofHours(1),
                        Spread.TOGETHER,
                        true,
                        new RolloutTerms(3, Duration.ofMinutes(2)),
                        true));
        assertThat(bundle.labels()).isEqualTo(Map.of("app", "web", "team", "b"));
        assertThat(bundle.objects()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "strategy: RoundRobin",
                "replicas: Together",
                "candidates: 0",
                "rollout: {maxConcurrent: 1, progressDeadline: 10m}",
                "failover: null",
                "prefer: [], checks: [], overrides: []",
                "giveUpAfter: null",
                "permit: {}, rollout: null",
                "serviceAffinity: {labels: []}"
            })
    void aValueThatAsksForNothingIsAccepted(String spec) {
        assertThat(read(placed(spec)).placement()).isEqualTo(Placement.DEFAULT);
    }

    @Test
    void failoverCanBeTurnedOff() {
        assertThat(read(placed("failover: false")).placement().failover()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            selector: {} | spec.selector: unknown field; the known ones are clusterSelector,
            clusterSelector: {env: prod} | spec.clusterSelector.env: unknown field
            clusterSelector: env=prod | spec.clusterSelector: must be an object
            tolerations: [{key: a, efect: NoSchedule}] | spec.tolerations[0].efect: unknown field
            strategy: Random | spec.strategy: "Random" is not RoundRobin
            replicas: 3 | spec.replicas: must be Together
            prefer: [{site: a}] | spec.prefer[0].site: unknown field
            serviceAffinity: {labels: ['a b']} | spec.serviceAffinity.labels[0]:
            tolerations: [{key: a, tolerationSeconds: 5}] | spec.tolerations[0].tolerationSeconds: a cluster's taint is
            failover: always | spec.failover: must be true or false
            rollout: {maxSurge: 1} | spec.rollout.maxSurge: unknown field
            rollout: {maxConcurrent: 0} | spec.rollout.maxConcurrent: must be 1 or more
            rollout: {progressDeadline: 600} | spec.rollout.progressDeadline: needs a unit
            giveUpAfter: 5 | spec.giveUpAfter: needs a unit
            checks: [Scan] | spec.checks[0]:
            checks: scan | spec.checks: must be a list
            permit: {hold: 5m} | spec.permit.hold: unknown field
            permit: {timeout: 0s} | spec.permit.timeout: must be more than zero
            candidates: 11 | spec.candidates: must be between 0 and 10
            candidates: 2, serviceAffinity: {labels: [zone]} | spec.candidates: cannot go with serviceAffinity
            priority: high | spec.priority: must be a whole number
            startWithin: 30 | spec.startWithin: needs a unit
            startWithin: 0s | spec.startWithin: must be more than zero
            """)
    void aWrongFieldIsNamed(String spec, String problem) {
        assertRefused(INVALID, placed(spec)).startsWith("document 2 (Placement, line 8): " + problem);
    }

    @Test
    void aFieldOutsideSpecAndASecondDocumentAreRefused() {
        assertRefused(INVALID, POD + HEAD + "priority: 1").contains("priority: unknown field");
        assertRefused(INVALID, POD + HEAD + HEAD).contains("only one Placement");
    }

    @Test
    void queryParametersReplaceWhatTheDocumentSaysUnlessBlank() {
        assertThat(overridden("env=ci", "RoundRobin").clusterSelector()).isEqualTo(Selectors.parse("env=ci"));
        assertThat(overridden("", "").clusterSelector()).isEqualTo(Selectors.parse("site=a"));
        assertThatThrownBy(() -> overridden("env in", null))
                .hasMessageStartingWith("query parameter clusterSelector: ");
        assertThat(overridden(null, "Pack").strategy()).isEqualTo(StrategyName.PACK);
    }

    @Test
    void theCheckParameterReplacesTheChecksUnlessBlank() {
        assertThat(overridden(null, null, "b,a", "c").permit().checks()).containsExactly("a", "b", "c");
        assertThat(overridden(null, null, "").permit().checks()).containsExactly("scan");
        assertThatThrownBy(() -> overridden(null, null, "No Name")).hasMessageStartingWith("query parameter check: ");
    }

    @Test
    void onlyPodsAndJobsWithoutClaimsRace() {
        String race = HEAD + "spec: {candidates: 2}";
        String withClaim = """
        apiVersion: v1
        kind: Pod
        metadata: {name: db}
        spec:
          containers: [{name: main, image: db}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
        """;

        assertThat(read(POD + race).placement().candidates()).isEqualTo(2);
        assertRefused(INVALID, Manifests.DEPLOYMENT + race)
                .endsWith("spec.candidates: is for Pods and Jobs, not for Deployment web");
        assertRefused(INVALID, withClaim + race).endsWith("is for pods without claims, and Pod db mounts one");
    }

    private static Placement overridden(String selector, String strategy, String... checks) {
        byte[] body = placed("clusterSelector: {matchLabels: {site: a}}, checks: [scan]")
                .getBytes(StandardCharsets.UTF_8);
        return BundleReader.read(body, "ci", new PlacementOverrides(selector, strategy, List.of(checks)))
                .placement();
    }

    private static String placed(String spec) {
        return POD + HEAD + "spec: {" + spec + "}";
    }
}
