package dev.federation.api.manifest.export;

import static dev.federation.api.manifest.Manifests.assertRefused;
import static dev.federation.api.manifest.Manifests.object;
import static dev.federation.api.manifest.Manifests.read;
import static dev.federation.api.manifest.parse.ManifestException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.Documents;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.validate.BundleObject;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ExportCleanerTest {
    private static final String APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    @Test
    void theTokenVolumeGoesWithEveryMountOfIt() {
        assertCleaned("v1", "Pod", "uid: u", """
                initContainers: [{volumeMounts: [{name: kube-api-access-x7k2p}]}],
                containers: [{volumeMounts: [{name: own}, {name: kube-api-access-x7k2p,
                  mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}],
                volumes: [{name: kube-api-access-x7k2p, projected: {}}, {name: own, projected: {}},
                  {name: api-token-store, secret: {secretName: api-token-store}}]""", """
                initContainers: [{}], containers: [{volumeMounts: [{name: own}]}],
                volumes: [{name: own, projected: {}},
                  {name: api-token-store, secret: {secretName: api-token-store}}]""");
    }

    @Test
    void aPodLosesWhatAdmissionSchedulingAndTheAgentGaveIt() {
        assertCleaned("v1", "Pod", """
                uid: u, generateName: a-, finalizers: [federation.dev/unrecorded], labels: {federation.dev/workload: w},
                ownerReferences: [{kind: Job, name: gone, controller: true}]""", """
                containers: [{}], nodeName: n1, priority: 5, priorityClassName: high, preemptionPolicy: Never,
                overhead: {cpu: 1}, ephemeralContainers: [{}], schedulingGates: [{name: federation.dev/handover}],
                affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100,
                  preference: {matchFields: [{key: metadata.name, operator: In, values: [n1]}]}}]}}
                """, "containers: [{}], priorityClassName: high");
    }

    @Test
    void aDaemonSetsPodIsFreedFromItsNode() {
        assertCleaned(
                "v1",
                "Pod",
                "uid: u, ownerReferences: [{kind: DaemonSet, name: gone, controller: true}]",
                """
                containers: [{}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {
                  nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]}}}""",
                "containers: [{}], affinity: {nodeAffinity: {}}");
    }

    @Test
    void aJobLosesItsGeneratedSelectorAndLabelsEvenIfItsMetadataWasTidiedByHand() {
        String job = """
                %s template: {metadata: {labels: {%s app: a}}, spec: {containers: [{}], restartPolicy: Never}}""";
        String generated = job.formatted("selector: {matchLabels: {controller-uid: u}},", """
                controller-uid: u, job-name: a, batch.kubernetes.io/controller-uid: u,
                batch.kubernetes.io/job-name: a,""");

        assertCleaned("batch/v1", "Job", "labels: {job-name: a}", generated, job.formatted("", ""));
        assertCleaned(
                "batch/v1",
                "Job",
                "uid: u",
                "manualSelector: true, " + generated,
                "manualSelector: true, " + generated);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Service | | clusterIP: 10.0.0.9, clusterIPs: [10.0.0.9], ipFamilies: [IPv4], healthCheckNodePort: 31000 |
            Service | | clusterIP: None, clusterIPs: [None], ipFamilies: [IPv4] | clusterIP: None, clusterIPs: [None]
            Service | | ports: [{nodePort: 30085}, {nodePort: 30086}] | ports: [{nodePort: 30085}, {}]
            Service | "ports":[{"nodePort":31000}] | ports: [{nodePort: 31000}, {nodePort: 31001}] \
            | ports: [{nodePort: 31000}, {}]
            Service | "clusterIP":"10.0.0.9" | clusterIP: 10.0.0.9 | clusterIP: 10.0.0.9
            Service | "clusterIP":"" | clusterIP: 10.0.0.9 |
            Pod | "nodeName":"n1" | containers: [{}], nodeName: n1, priorityClassName: a \
            | containers: [{}], nodeName: n1
            PersistentVolumeClaim | | volumeName: mine, storageClassName: a | volumeName: mine, storageClassName: a
            PersistentVolumeClaim | "volumeName":"mine" | volumeName: mine, storageClassName: a | volumeName: mine
            PersistentVolumeClaim | "storageClassName":"" | storageClassName: '' | storageClassName: ''
            """)
    void whatTheClusterChoseGoesAndWhatTheAuthorAskedForStays(
            String kind, @Nullable String applied, String spec, @Nullable String kept) {
        String record = applied == null ? "" : ", annotations: {%s: '{\"spec\":{%s}}'}".formatted(APPLIED, applied);

        assertCleaned("v1", kind, "uid: u" + record, spec, kept == null ? "" : kept);
    }

    @Test
    void aClaimIsUnboundFromTheVolumeThatWasChosenForIt() {
        assertCleaned(
                "v1",
                "PersistentVolumeClaim",
                """
                resourceVersion: '7', annotations: {pv.kubernetes.io/bind-completed: 'yes',
                  pv.kubernetes.io/bound-by-controller: 'yes', volume.kubernetes.io/selected-node: n1}""",
                "volumeName: pvc-1, storageClassName: fast",
                "storageClassName: fast");
    }

    @Test
    void aHandwrittenFileKeepsEveryField() {
        String pod = """
                apiVersion: v1
                kind: Pod
                metadata: {name: a, creationTimestamp: null, finalizers: [example.com/keep]}
                spec: {containers: [{}], nodeName: n1, priority: 0}
                status: {}
                """;
        String service = object("v1", "Service", "spec: {clusterIP: 10.0.0.9, ports: [{nodePort: 31000}]}");

        Bundle bundle = read(pod + "---\n" + service);

        assertThat(bundle.objects())
                .<JsonNode>extracting(BundleObject::document)
                .containsExactly(Documents.tree(pod), Documents.tree(service));
        assertThat(bundle.warnings()).isEmpty();
    }

    @Test
    void whatTheMemberMakesForItselfIsSkipped() {
        Bundle bundle = read("""
                kind: List
                items:
                - {apiVersion: v1, kind: Pod, metadata: {name: web-5d-x, uid: u, labels: {pod-template-hash: 5d},
                   ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d, controller: true}]}}
                - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: u}, status: {},
                   spec: {template: {spec: {containers: [{}]}}}}
                - {apiVersion: v1, kind: ConfigMap, metadata: {name: hung, uid: u,
                   ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]}}
                - {apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt, uid: u}}
                - {apiVersion: v1, kind: Pod, metadata: {name: s, uid: u, labels: {federation.dev/stand-in: 'true'}}}
                """);

        assertThat(bundle.objects()).extracting(object -> object.ref().name()).containsExactly("web", "hung");
        assertThat(bundle.warnings())
                .hasSize(5)
                .startsWith(
                        "document 1, items[0] (Pod web-5d-x, line 3): skipped, because it was exported and its "
                                + "controller is in the bundle, and makes it again",
                        "document 1, items[1] (Deployment web, line 5): exported from a cluster, so sent without "
                                + "status, metadata.uid");
    }

    @Test
    void aTokenThatAnotherClusterIssuedIsNotSent() {
        Bundle bundle = read("""
                {apiVersion: v1, kind: Secret, metadata: {name: a, uid: u}, type: kubernetes.io/service-account-token,
                 data: {token: YQ==}}""");

        assertThat(bundle.objects().get(0).document().has("data")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "[a]", "{volumes: a, containers: {a: b}}", "{containers: [a], affinity: [a]}"})
    void anExportThatWasEditedWronglyIsRefusedLikeAnyOtherFile(String spec) {
        assertRefused(INVALID, "{apiVersion: v1, kind: Pod, metadata: {name: a, uid: u}, spec: " + spec + "}")
                .contains("must be");
    }

    private static void assertCleaned(String apiVersion, String kind, String metadata, String spec, String kept) {
        String form = "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a%s}, spec: {%s}}";

        Bundle bundle = read(form.formatted(", " + metadata, spec));

        assertThat(bundle.objects().get(0).document()).isEqualTo(Documents.tree(form.formatted("", kept)));
        assertThat(bundle.warnings()).singleElement().asString().contains("exported from a cluster");
    }
}
