package dev.federation.api.manifest.overrides;

import static dev.federation.api.manifest.Manifests.AUTOSCALER;
import static dev.federation.api.manifest.Manifests.DEPLOYMENT;
import static dev.federation.api.manifest.Manifests.POD;
import static dev.federation.api.manifest.Manifests.assertRefused;
import static dev.federation.api.manifest.Manifests.object;
import static dev.federation.api.manifest.Manifests.override;
import static dev.federation.api.manifest.Manifests.overrides;
import static dev.federation.api.manifest.Manifests.placed;
import static dev.federation.api.manifest.Manifests.read;
import static dev.federation.api.manifest.parse.ManifestException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.PodSet;
import dev.federation.api.json.Json;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.ObjectNaming;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.manifest.overrides.BundleOverrides.Variant;
import dev.federation.api.manifest.validate.BundleObject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class OverridesTest {
    private static final String WEB = "kind: Deployment, name: web";
    private static final String SCALE = "{op: replace, path: /spec/replicas, value: 5}";
    private static final String SECRET = object("v1", "Secret", "stringData: {key: hunter2}");

    @Test
    void aVariantHoldsOnlyWhatItsPatchesChange() {
        String service = object("v1", "Service", "spec: {selector: {app: web}}");
        Bundle bundle = read(placed(
                overrides(
                        override("region: eu", WEB, SCALE),
                        override("region: us", "kind: Service", "{op: add, path: /spec/selector/app, value: us}")),
                DEPLOYMENT,
                POD,
                service));

        Variant eu = bundle.overrides().variants().get(0);
        Variant us = bundle.overrides().variants().get(1);
        assertThat(bundle.overrides().variants()).extracting(Variant::patches).containsExactly(List.of(0), List.of(1));
        assertThat(bundle.podSets()).extracting(PodSet::replicas).containsExactly(2, 1);
        assertThat(eu.podSets()).extracting(PodSet::replicas).containsExactly(5);
        assertThat(eu.objects()).extracting(object -> object.ref().toString()).containsExactly("Deployment web");
        assertThat(eu.services()).containsExactly(Selectors.parse("app=web"));
        assertThat(us.podSets()).isEmpty();
        assertThat(us.services()).containsExactly(Selectors.parse("app=us"));
    }

    @Test
    void aPatchToAClaimChangesThePodsThatMountIt() {
        String claim = object(
                "v1",
                "PersistentVolumeClaim",
                "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}");
        String pod = object("v1", "Pod", """
                spec:
                  containers: [{name: a, image: a}]
                  volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]""");
        String fast =
                override("", "kind: PersistentVolumeClaim", "{op: add, path: /spec/storageClassName, value: ssd}");

        Variant variant =
                read(placed(overrides(fast), claim, pod)).overrides().variants().get(0);

        assertThat(variant.objects()).hasSize(1);
        assertThat(variant.podSets())
                .isEqualTo(read(claim.replace("spec: {", "spec: {storageClassName: ssd, ") + "---\n" + pod)
                        .podSets());
    }

    @Test
    void withoutANameOrASelectorItIsForEveryObjectOfTheKindInEveryCluster() {
        BundleOverrides read = read(placed(
                        overrides("{target: {apiVersion: apps/v1, kind: Deployment}, patch: [" + SCALE + "]}"),
                        DEPLOYMENT,
                        POD,
                        DEPLOYMENT.replace("name: web", "name: api")))
                .overrides();

        assertThat(read.patches()).extracting(patch -> patch.target().name()).containsExactly("web", "api");
        assertThat(read.patches()).extracting(Patch::clusterSelector).containsOnly(LabelSelector.EVERYTHING);
        assertThat(read.variants()).extracting(Variant::patches).containsExactly(List.of(0, 1));
    }

    @Test
    void storedPatchesGiveTheVariantsObjectsAgainAlsoWithUniqueNames() {
        String manifest = placed(overrides(override("", "kind: Pod, name: web", """
                        {op: add, path: /spec/containers/0/envFrom, value: [{secretRef: {name: other}}]},
                        {op: add, path: /spec/containers/0/envFrom/-, value: {secretRef: {name: a}}},
                        {op: replace, path: /spec/containers/0/envFrom/0/secretRef/name, value: a},
                        {op: test, path: /metadata/name, value: web},
                        {op: add, path: /spec/extra, value: [a, null, 0.1, 1e19, 3000000000, {k: null}]}
                        """)), POD, SECRET);
        Bundle bundle =
                BundleReader.read(manifest.getBytes(UTF_8), "ci", PlacementOverrides.NONE, new ObjectNaming("w", true));

        Patch patch = bundle.overrides().patches().get(0);
        Patch stored = Json.MAPPER.readValue(Json.MAPPER.writeValueAsBytes(patch), Patch.class);
        ObjectNode document = (ObjectNode)
                Json.MAPPER.readTree(Json.canonical(bundle.objects().get(0).document()));
        ObjectNode patched = stored.applyTo(document);
        String secret = bundle.objects().get(1).ref().name();
        assertThat(stored).isEqualTo(patch);
        assertThat(bundle.overrides().variants().get(0).objects())
                .containsExactly(new BundleObject(patch.target(), patched));
        assertThat(patch.target().name()).startsWith("web-");
        assertThat(patched.findValues("secretRef"))
                .extracting(ref -> ref.path("name").stringValue())
                .containsExactly(secret, secret)
                .doesNotContain("a");
        assertThat(patched.at("/spec/extra/0").stringValue()).isEqualTo("a");
    }

    @Test
    void overridesThatClashRuleOutOnlyTheirCombination() {
        BundleOverrides read = read(placed(
                        overrides(
                                override("tier: edge", WEB, "{op: remove, path: /spec/replicas}"),
                                override("region: eu", WEB, SCALE)),
                        DEPLOYMENT))
                .overrides();

        assertThat(read.variants())
                .extracting(Variant::problem)
                .containsExactly(
                        null,
                        null,
                        "spec.overrides[1].patch[0]: replace /spec/replicas on Deployment web, "
                                + "together with overrides[0]: nothing is at that path");
    }

    @Test
    void anInvalidResultIsBlamedOnTheOperationThatLeftItSo() {
        String patch = """
                {op: replace, path: /spec/replicas, value: -1},
                {op: replace, path: /spec/replicas, value: 1},
                {op: replace, path: /spec/replicas, value: -1},
                {op: add, path: /spec/paused, value: true}""";

        assertRefused(INVALID, placed(overrides(override("a: b", WEB, patch)), DEPLOYMENT))
                .isEqualTo("document 2 (Placement, line 15): spec.overrides[0].patch[2]: replace /spec/replicas on "
                        + "Deployment web: the result is invalid: spec.replicas: must not be negative");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Deployment | /spec/a/b | 1 | no object or list is there
            Deployment | /metadata/name | api | may not change its metadata.name
            Deployment | /metadata/namespace | other | may not change its metadata.namespace
            Deployment | /kind | ReplicaSet | may not change its kind
            Deployment | /apiVersion | apps/v2 | may not change its apiVersion
            Deployment | /metadata/annotations | {helm.sh/hook: test} | may not change whether it is a hook
            Deployment | /metadata/annotations | {helm.sh/hook: pre-upgrade} | may not change whether it is a hook
            Deployment | /metadata/labels | {federation.dev/a: b} | are set by Federation
            Deployment | /spec/template/spec/nodeselector | {a: b} | nodeSelector
            Deployment | /spec/replicas | 100001 | past the limit of 100000 pods
            Deployment | /spec/replicas | 100000 | past the limit of 100000 pods
            Pod | /spec/restartPolicy | Never | may not change whether a Pod finishes
            Pod | /spec/containers/0/image | "{{ image }}" | a template that was not rendered
            HorizontalPodAutoscaler | /spec/scaleTargetRef/name | api | may not change what an autoscaler scales
            """)
    void anOverrideThatWorksNowhereIsRefused(String kind, String path, String value, String problem) {
        String bad = override("a: b", "kind: " + kind, "{op: add, path: %s, value: %s}".formatted(path, value));

        assertRefused(INVALID, placed(overrides(override("c: d", WEB, ""), bad), DEPLOYMENT, POD, AUTOSCALER))
                .startsWith("document 4 (Placement, line ")
                .contains("spec.overrides[1].patch[0]: add " + path + " on " + kind, problem);
    }

    @Test
    void thePlacementsOwnRulesHoldForThePatchedBundle() {
        String mount = "{op: add, path: /spec/volumes, value: [{name: a, persistentVolumeClaim: {claimName: a}}]}";

        assertRefused(INVALID, placed("replicas: Divided, " + overrides(override("", WEB, SCALE)), DEPLOYMENT))
                .contains("may not change replicas that are Divided");
        assertRefused(INVALID, placed("candidates: 2, " + overrides(override("", "kind: Pod", mount)), POD))
                .contains("patch[0]: add /spec/volumes on Pod web: spec.candidates: is for pods without claims");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {} | target.kind: is required
            {target: {kind: Pod}} | patch: is required
            {target: {kind: Pod}, patches: []} | patches: unknown field
            {target: {kind: Pod, namespace: ci}, patch: []} | target.namespace: unknown field
            {target: {kind: Pod, name: 1}, patch: []} | target.name: must be a string
            {target: {kind: Pod}, patch: {spec: {}}} | patch: must be a list
            {target: {kind: Pod}, patch: [null]} | patch[0].op: is required
            {target: {kind: Pod}, patch: [{op: set}]} | patch[0].op: must be add, remove
            {target: {kind: Pod}, patch: [{op: add, path: /a}]} | patch[0].value: is required
            {target: {kind: Pod}, patch: [{op: copy, path: /a}]} | patch[0].from: is required
            {target: {kind: Pod}, patch: [{op: remove}]} | patch[0].path: is required
            {target: {kind: Pod}, patch: [{op: remove, path: /a, value: 1}]} | patch[0].value: does not go with remove
            {target: {kind: Pod}, patch: [{op: remove, path: spec.a}]} | patch[0].path: must be a JSON Pointer
            {target: {kind: Pod}, patch: [{op: remove, path: /a~}]} | patch[0].path: must be a JSON Pointer
            """)
    void aWrongFieldIsNamed(String override, String problem) {
        assertRefused(INVALID, placed(overrides(override), POD, SECRET)).contains("spec.overrides[0]." + problem);
    }

    @Test
    void aTargetThatMatchesNothingListsWhatThereIs() {
        assertRefused(INVALID, placed(overrides(override("", "kind: Secret, name: b", "")), POD, SECRET))
                .endsWith("spec.overrides[0].target: matches nothing in the bundle, which has Secret a, Pod web");
        assertRefused(INVALID, placed(overrides(override("", "apiVersion: v2, kind: Pod", "")), POD))
                .endsWith("which has v1 Pod web");
    }

    @Test
    void aSelectorThatContradictsItselfIsRefused() {
        String never = """
                {clusterSelector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: DoesNotExist}]},
                 target: {kind: Pod}, patch: []}""";

        assertRefused(INVALID, placed(overrides(never), POD)).endsWith("clusterSelector: can match no cluster");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{op: test, path: /stringData/key, value: hunter3}",
                "{op: replace, path: /stringData/other, value: hunter3}",
                "{op: add, path: /stringData/key, value: a,hunter3}",
                "{op: add, path: /stringData/key value hunter3, value: a}",
                "{op: add, path: /stringData, value: {'key:hunter3': a}}",
                "{op: add, path: /data, value: {key: hunter3}}",
                "{op: add, path: /metadata/labels, value: {a: hunter3!}}",
                "{op: copy, from: /stringData/key, path: /metadata/namespace}",
                "{op: copy, from: /stringData/key, path: /kind}",
                "{op: hunter3, path: /a}"
            })
    void noMessageQuotesASecret(String operation) {
        assertRefused(INVALID, placed(overrides(override("", "kind: Secret", operation)), SECRET))
                .contains("spec.overrides[0].patch[0]")
                .doesNotContain("hunter");
    }

    @Test
    void aHelmTemplateInAPatchGivesAWarning() {
        String template = override("", "kind: Secret", "{op: add, path: /stringData/b, value: '{{ .Values.b }}'}");

        assertThat(read(placed(overrides(template), SECRET)).warnings())
                .singleElement()
                .asString()
                .contains("patch[0]: looks like a Helm template");
    }

    @Test
    void objectsAreKeptForTheLongestTimeThatAnyClusterAsksFor() {
        String job = object(
                "batch/v1",
                "Job",
                "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}");
        String keep = override("a: b", "kind: Job", "{op: add, path: /spec/ttlSecondsAfterFinished, value: 60}");

        assertThat(read(placed(overrides(keep), job)).keptAfterFinish()).hasSeconds(60);
    }
}
