package dev.federation.api.manifest;

import static dev.federation.api.manifest.Manifests.POD;
import static dev.federation.api.manifest.Manifests.assertRefused;
import static dev.federation.api.manifest.Manifests.object;
import static dev.federation.api.manifest.Manifests.read;
import static dev.federation.api.manifest.parse.ManifestException.Kind.INVALID;
import static dev.federation.api.manifest.parse.ManifestException.Kind.TOO_LARGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.federation.api.Documents;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BundleReaderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v1 | Pod | containers: [{}] | 1 | false
            v1 | Pod | containers: [{}], restartPolicy: OnFailure | 1 | true
            apps/v1 | Deployment | SERVICE, replicas: 3 | 3 | false
            apps/v1 | Deployment | SERVICE, replicas: 0 | 0 | false
            apps/v1 | ReplicaSet | SERVICE | 1 | false
            apps/v1 | StatefulSet | SERVICE, replicas: null | 1 | false
            apps/v1 | DaemonSet | SERVICE | 0 | false
            batch/v1 | Job | RUN, completions: 9 | 1 | true
            batch/v1 | Job | RUN, parallelism: 4, suspend: true | 4 | true
            batch/v1 | Job | RUN, parallelism: 4, completions: 2 | 2 | true
            batch/v1 | CronJob | jobTemplate: {spec: {RUN, parallelism: 3}} | 3 | false
            """)
    void aRunnableStandsForThePodsThatRunAtOnce(
            String apiVersion, String kind, String spec, int replicas, boolean finishes) {
        assertThat(read(runnable(apiVersion, kind, spec)).podSets())
                .extracting(PodSet::ref, PodSet::replicas, PodSet::finishes)
                .containsExactly(tuple(new ObjectRef(apiVersion, kind, "a"), replicas, finishes));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v1 | Pod | containers: [] | spec.containers: needs at least one container
            v1 | Pod | containers: [null] | spec.containers[0]: must be an object
            v1 | Pod | containers: [{}], restartPolicy: never | spec.restartPolicy: must be Always or
            v1 | Pod | containers: [{env: [{value: on}]}] | spec.containers[0].env[0].value: must be a string
            v1 | Pod | containers: [{args: [sleep, 5]}] | spec.containers[0].args[1]: must be a string
            v1 | Pod | containers: [{image: "app:{{ .Tag }}"}] | spec.containers[0].image: {{ }} looks like
            apps/v1 | Deployment | replicas: 1 | spec.template: is required
            apps/v1 | Deployment | SERVICE, replicas: -1 | spec.replicas: must not be negative
            apps/v1 | Deployment | SERVICE, replicas: "3" | spec.replicas: must be a whole number, not a string
            apps/v1 | Deployment | RUN | spec.template.spec.restartPolicy: must be Always
            batch/v1 | Job | SERVICE | spec.template.spec.restartPolicy: must be OnFailure or Never
            batch/v1 | CronJob | RUN | spec.jobTemplate: is required
            batch/v1 | Job | template: {metadata: {labels: {federation.dev/attempt: a}}} | are set by Federation
            """)
    void aWrongRunnableIsNamedByDocumentAndField(String apiVersion, String kind, String spec, String problem) {
        assertRefused(INVALID, POD + "---\n" + runnable(apiVersion, kind, spec))
                .startsWith("document 2 (" + kind + " a, line 9): ")
                .contains(problem);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v1 | Namespace | the only Namespace that this bundle may hold is its own, "ci"
            v1 | PersistentVolume | PersistentVolume is cluster-wide
            rbac.authorization.k8s.io/v1beta1 | ClusterRole | ClusterRole is cluster-wide
            batch/v1beta1 | CronJob | Kubernetes has removed batch/v1beta1 CronJob; use batch/v1 CronJob
            extensions/v1beta1 | Ingress | use networking.k8s.io/v1 Ingress
            autoscaling/v2beta2 | HorizontalPodAutoscaler | use autoscaling/v2 HorizontalPodAutoscaler
            v1 | Deployment | apiVersion v1 has no kind Deployment; use apps/v1 Deployment
            app/v1 | deployment | use apps/v1 Deployment
            networking.k8s.io/v1 | Ingres | has no kind Ingres
            federation.dev/v2 | Placement | federation.dev/v1 Placement
            a/b/c | Thing | apiVersion: "a/b/c" is not written like
            example.com/v1 | ../pods | is not the name of a kind
            v1 | null | kind: is required
            null | Pod | apiVersion: is required
            """)
    void aTypeThatNoMemberCouldCreateIsRefusedByName(String apiVersion, String kind, String problem) {
        assertRefused(INVALID, object(apiVersion, kind, "")).contains(problem);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {} | metadata.name: is required
            {name: My_Map} | metadata.name: "My_Map" must consist of
            {name: a, namespace: prod} | metadata.namespace: "prod" is not the namespace that the bundle is sent to
            {name: a, labels: {version: 1.0}} | metadata.labels.version: must be a string
            {name: a, annotations: {federation.dev/digest: a}} | [federation.dev/digest]: names under federation.dev/
            """)
    void wrongMetadataIsRefused(String metadata, String problem) {
        assertRefused(INVALID, "{apiVersion: v1, kind: ConfigMap, metadata: " + metadata + "}")
                .contains(problem);
    }

    @Test
    void companionsAndUnknownFieldsAreCarriedAsWritten() {
        String custom = object("example.com/v1", "Deployment", "spec: {replicas: many, empty: {}, nothing: null}");

        Bundle bundle = read(custom + """
                ---
                {apiVersion: v1, kind: Namespace, metadata: {name: ci}}
                ---
                {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'app:read', namespace: ci}}
                """);

        assertThat(bundle.podSets()).isEmpty();
        assertThat(bundle.objects()).extracting(object -> object.ref().name()).containsExactly("a", "ci", "app:read");
        assertThat(bundle.objects().get(0).document()).isEqualTo(Documents.tree(custom));
    }

    @Test
    void anObjectMayAppearOnceWhateverItsVersion() {
        assertRefused(INVALID, """
                kind: List
                items:
                - {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: a}}
                - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}}
                """)
                .startsWith("document 1, items[1] (HorizontalPodAutoscaler a, line 4)")
                .endsWith("a duplicate of document 1, items[0] (HorizontalPodAutoscaler a, line 3)");
    }

    @Test
    void helmTestHooksAreSkippedWithAWarning() {
        Bundle bundle = read(POD + """
                ---
                {apiVersion: v1, kind: Pod, metadata: {name: probe, annotations: {helm.sh/hook: test-success}}}
                ---
                {apiVersion: v1, kind: Secret, metadata: {name: key, annotations: {helm.sh/hook: pre-install}}}
                """);

        assertThat(bundle.objects()).extracting(object -> object.ref().name()).containsExactly("web", "key");
        assertThat(bundle.warnings())
                .containsExactly("document 2 (Pod probe, line 6): skipped, because it is a Helm test-success hook");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "# nothing\n---\n",
                "{kind: List, items: []}",
                "{apiVersion: federation.dev/v1, kind: Placement}"
            })
    void aBundleWithNothingToCreateIsRefused(String text) {
        assertRefused(INVALID, text).startsWith("the manifest holds no object to create");
    }

    @Test
    void thePodsOfAllRunnablesCountTowardsTheLimit() {
        String most = runnable("apps/v1", "Deployment", "SERVICE, replicas: 100000");

        assertThat(read(most).podSets()).hasSize(1);
        assertRefused(TOO_LARGE, most + "---\n" + POD).contains("100000 pods");
    }

    private static String runnable(String apiVersion, String kind, String spec) {
        String written = spec.replace("SERVICE", "template: {spec: {containers: [{}]}}")
                .replace("RUN", "template: {spec: {containers: [{}], restartPolicy: Never}}");
        return object(apiVersion, kind, "spec: {" + written + "}");
    }

    @Test
    void aSecretFromAWorkloadsHistoryIsRefusedRatherThanSetToItsPlaceholder() {
        byte[] shown = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: (hidden)}}"
                .getBytes(StandardCharsets.UTF_8);

        assertThatThrownBy(() -> BundleReader.read(shown, "ci", PlacementOverrides.NONE))
                .hasMessageContaining("stringData.password: is the placeholder");
    }
}
