package dev.federation.server.feature.workload.spec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.model.placement.Placement;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.WorkloadSpec;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.DigestUtils;

/**
 * The expected digests are those that release 0.1.0 gives. If one changes, an upgraded server takes an unchanged bundle
 * for a new revision, so mend the code and never the value.
 */
class PinnedDigestsTest {
    private static final String OBJECTS = """
            {apiVersion: v1, kind: Namespace, metadata: {name: ci}}
            ---
            {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {b: "é\\n", a: "1"}}
            ---
            apiVersion: batch/v1
            kind: Job
            metadata: {name: migrate, labels: {team: shop}}
            spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: migrate}]}}}
            ---
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec: {containers: [{name: main, image: web, resources: {requests: {cpu: 0.5}}}]}
            """;
    private static final String EVERY_FIELD = """
            ---
            apiVersion: federation.dev/v1
            kind: Placement
            metadata: {labels: {tier: front}}
            spec:
              clusterSelector:
                matchLabels: {env: prod}
                matchExpressions:
                - {key: zone, operator: NotIn, values: [b, a]}
                - {key: gpu, operator: Exists}
                - {key: old, operator: DoesNotExist}
              tolerations: [{key: spot, operator: Exists}, {key: team, value: shop, effect: NoSchedule}]
              prefer: [{matchLabels: {region: eu}}]
              strategy: LeastLoaded
              checks: [sign-off, load]
              permit: {holdFor: 90s, timeout: 2h}
              priority: -3
              startWithin: 1500ms
              giveUpAfter: 1h
              replicas: Duplicated
              failover: false
              rollout: {maxConcurrent: 2, progressDeadline: 5m}
              overrides:
              - clusterSelector: {matchLabels: {region: us}}
                target: {kind: Job}
                patch: [{value: 2, op: add, path: /spec/backoffLimit}]
              - target: {kind: Deployment}
                patch: [{op: add, path: /spec/template/metadata/annotations, value: {z: "1", a: "2"}}]
            """;

    @Test
    void aBundleWithNoPlacementKeepsItsDigests() {
        assertThat(digests(OBJECTS)).isEqualTo("5fb89264 [9a269ce8, c5a3c597, 3f7f538a, ee0cbf45] [25e78859] []");
    }

    @Test
    void aBundleWithEveryPlacementFieldOfTheReleaseKeepsItsDigests() {
        assertThat(digests(OBJECTS + EVERY_FIELD))
                .isEqualTo("026057fe [9a269ce8, c5a3c597, 3f7f538a, fecaee69] [bcde2e91] [c8c8e754, c8c8e754]");
        assertThat(spec(OBJECTS + placement("strategy: Pack, serviceAffinity: {labels: [zone]}"))
                        .digest())
                .isEqualTo("b5b6bf0e");
        int deployment = OBJECTS.indexOf("---\napiVersion: apps");
        assertThat(spec(OBJECTS.substring(0, deployment) + placement("candidates: 2, failover: true"))
                        .digest())
                .isEqualTo("35ee5807");
        assertThat(spec(OBJECTS.substring(deployment) + placement("replicas: Divided"))
                        .digest())
                .isEqualTo("281f4acf");
    }

    @Test
    void everyPlacementFieldIsPartOfTheDigest() throws Exception {
        assertThat(Class.forName(DigestInput.class.getName() + "$Terms").getRecordComponents())
                .extracting(field -> field.getName())
                .containsExactlyInAnyOrderElementsOf(Stream.of(Placement.class.getRecordComponents())
                        .map(field -> field.getName())
                        .toList());
    }

    private static String placement(String spec) {
        return "---\n{apiVersion: federation.dev/v1, kind: Placement, spec: {" + spec + "}}\n";
    }

    /** The digests of the bundle, its objects, its templates and its objects under overrides. */
    private static String digests(String manifest) {
        WorkloadSpec spec = spec(manifest);
        return spec.digest() + " "
                + spec.objects().stream().map(NamedObject::digest).toList() + " "
                + spec.templates().values() + " "
                + spec.variants().all().stream()
                        .flatMap(variant -> variant.objects().stream())
                        .map(NamedObject::digest)
                        .toList();
    }

    private static WorkloadSpec spec(String manifest) {
        return WorkloadSpecBuilder.of(
                BundleReader.read(manifest.getBytes(StandardCharsets.UTF_8), "ci", PlacementOverrides.NONE),
                value -> DigestUtils.md5DigestAsHex(Json.canonical(value)).substring(0, 8));
    }

    @Test
    void aNewerPlacementFieldChangesTheDigestOnlyWhereItIsNotAtItsDefault() {
        String plain = spec(OBJECTS).digest();
        assertThat(spec(OBJECTS + placement("followClaims: true")).digest()).isEqualTo(plain);
        assertThat(spec(OBJECTS + placement("followClaims: false")).digest()).isNotEqualTo(plain);
    }
}
