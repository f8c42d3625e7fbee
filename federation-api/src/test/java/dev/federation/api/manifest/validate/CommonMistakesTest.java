package dev.federation.api.manifest.validate;

import static dev.federation.api.manifest.Manifests.POD;
import static dev.federation.api.manifest.Manifests.assertRefused;
import static dev.federation.api.manifest.Manifests.object;
import static dev.federation.api.manifest.Manifests.read;
import static dev.federation.api.manifest.parse.ManifestException.Kind.INVALID;
import static dev.federation.api.manifest.parse.ManifestException.Kind.UNREADABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.Documents;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.ManifestFiles;
import dev.federation.api.manifest.parse.UnrenderedTemplates;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommonMistakesTest {
    /** Each word in capitals is a line on which a test can put a field. */
    private static final String DEPLOYMENT = """
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: web
            ROOT
            spec:
              SPEC
              template:
                TEMPLATE
                metadata:
                  METADATA
                spec:
                  POD
                  containers:
                    - name: main
                      CONTAINER
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SPEC | replica: 3 | spec.replica: unknown field; did you mean replicas?
            SPEC | nodeselector: {a: b} | spec.nodeselector: unknown field; it belongs in the pod's spec
            SPEC | resources: {limits: {cpu: 1}} | it belongs in the pod's spec or a container
            SPEC | parallelism: 2 | it belongs in the spec of a Job
            ROOT | \u00A0\u00A0replicas: 3 | [<U+00A0><U+00A0>replicas]: unknown field; it belongs in
            ROOT | replicas: 3 | it belongs in the spec of a Deployment or
            TEMPLATE | tolerations: [{operator: Exists}] | spec.template.tolerations: unknown field; it belongs in
            TEMPLATE | labels: {a: b} | it belongs in metadata
            METADATA | lables: {a: b} | did you mean labels?
            METADATA | nodeSelector: {a: b} | it belongs in the pod's spec
            POD | nodeselector: {a: b} | spec.template.spec.nodeselector: unknown field; did you mean nodeSelector?
            POD | node_selector: {a: b} | did you mean nodeSelector?
            POD | nodeSelectors: {a: b} | did you mean nodeSelector?
            POD | toleration: [{operator: Exists}] | did you mean tolerations?
            POD | tolerations: [{key: a, efect: NoSchedule}] | tolerations[0].efect: unknown field; did you mean effect?
            POD | afinity: {a: b} | did you mean affinity?
            POD | runtimeClass: kata | did you mean runtimeClassName?
            POD | topologySpread: [a] | did you mean topologySpreadConstraints?
            POD | topologySpreadContraint: [a] | did you mean topologySpreadConstraints?
            POD | nodeAffinity: {a: b} | it belongs in affinity
            POD | affinity: {nodeAffinity: {requiredDuringScheduling: {a: b}}} | did you mean requiredDuring
            POD | affinity: {nodeAffinity: {nodeSelectorTerms: [a]}} | it belongs in a required node affinity
            POD | topologySpreadConstraints: [{labelSelector: {app: a}}] | a label belongs in matchLabels
            POD | volumes: [{name: a, persistantVolumeClaim: {claimName: a}}] | did you mean persistentVolumeClaim?
            POD | volumes: [{name: a, nodeSelector: {a: b}}] | it belongs in the pod's spec
            CONTAINER | resource: {limits: {cpu: 1}} | containers[0].resource: unknown field; did you mean resources?
            CONTAINER | resources: {request: {cpu: 1}} | resources.request: unknown field; did you mean requests?
            CONTAINER | resources: {nvidia.com/gpu: 1} | it belongs in resources.requests or resources.limits
            CONTAINER | limits: {cpu: 1} | it belongs in resources
            CONTAINER | env: [{name: A, resources: {limits: {cpu: 1}}}] | env[0].resources: unknown field
            CONTAINER | ports: [{containerPort: 80, hostport: 80}] | did you mean hostPort?
            CONTAINER | resources: {limits: {memory: 1GB}} | resources.limits.memory: "1GB" is not a quantity
            SPEC | replicas: "{{ .Values.count }}" | spec.replicas: {{ }} looks like a template that was not rendered
            POD | serviceAccountName: app-{{ name }} | serviceAccountName: {{ }} looks like a template
            POD | nodeSelector: {pool: '{{ pool }}'} | nodeSelector.pool: {{ }} looks like a template
            """)
    void aMistakeIsNamedByDocumentLineAndField(String place, String field, String problem) {
        long line = 5
                + DEPLOYMENT.substring(0, DEPLOYMENT.indexOf(place) + 1).lines().count();

        assertRefused(INVALID, POD + "---\n" + with(place, field))
                .startsWith("document 2 (Deployment web, line " + line + "): ")
                .contains(problem);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POD | schedulingGroup: {podGroupName: a}
            POD | workloadRef: {name: a, podGroup: b, resources: c}
            POD | hostnameOverride: a
            POD | resourcePolicy: a
            POD | nodeSelectorPolicy: a
            POD | hostNetwork: false, hostNetworks: [a]
            POD | resources: {limits: {cpu: 1}, claims: [{name: a}], reservations: {cpu: 1}}
            POD | affinity: {nodeAffinity: {requiredDuringSchedulingRequiredDuringExecution: {a: b}}}
            POD | topologySpreadConstraints: [{whenUnsatisfiable: ScheduleAnyway, maxDomains: 2, podAffinityPolicy: a}]
            SPEC | minReplicas: 1
            SPEC | nodeSelector: {}
            CONTAINER | restartPolicyRules: [{action: Restart}]
            CONTAINER | args: ['--format={{ .State }}']
            CONTAINER | env: [{name: FORMAT, value: '{{ .Name }}'}]
            METADATA | annotations: {name: '{{ with secret "a" }}'}
            """)
    void whatMayBeNewOrMeantPassesAsWritten(String place, String fields) {
        String manifest = with(place, fields.replace("false, ", "false\n      "));

        Bundle bundle = read(manifest);

        assertThat(bundle.objects().get(0).document()).isEqualTo(Documents.tree(manifest));
        assertThat(bundle.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            batch/v1 | CronJob | jobTemplate: {spec: {paralelism: 2}} | did you mean parallelism?
            apps/v1 | StatefulSet | volumeClaimTemplates: [{spec: {storageClass: a}}] | did you mean storageClassName?
            v1 | PersistentVolumeClaim | accessMode: [ReadWriteOnce] | did you mean accessModes?
            v1 | Service | selectors: {a: b} | did you mean selector?
            """)
    void otherKindsAreCheckedToo(String apiVersion, String kind, String spec, String problem) {
        assertRefused(INVALID, object(apiVersion, kind, "spec: {" + spec + "}")).endsWith(problem);
    }

    @Test
    void aTemplateInAConfigMapIsKeptAndOnlyOneOfHelmsIsRemarkedOn() {
        assertThat(read(object("v1", "ConfigMap", "data: {name: '{{ .Labels.a }}'}"))
                        .warnings())
                .isEmpty();
        assertThat(read(object("v1", "ConfigMap", "data:\n  url: '{{ .Values.url }}'"))
                        .warnings())
                .containsExactly("document 1 (ConfigMap a, line 5): data.url: " + UnrenderedTemplates.HELM_WARNING);
    }

    @Test
    void unreadableTextIsNamedByDocumentLineAndTheFieldNearIt() {
        assertRefused(UNREADABLE, POD + "---\n" + with("CONTAINER", "image: {{ .Values.image }}"))
                .startsWith("document 2, line 21: {{ }}")
                .endsWith("(near spec.template.spec.containers[0].image)");
        assertRefused(UNREADABLE, with("CONTAINER", "env:\n\t- name: A"))
                .startsWith("document 1, line 17, column 1: a tab")
                .endsWith("(near spec.template.spec.containers[0].env)");
    }

    @Test
    void aFieldThatIsNotInTheTextHasTheLineOfTheNearestThatIs() {
        assertRefused(INVALID, object("v1", "Pod", "x: &a {limits: {cpu: a}}\nspec:\n  containers:\n  - resources: *a"))
                .startsWith("document 1 (Pod a, line 7): spec.containers[0].resources.limits.cpu:");
        assertRefused(INVALID, object("batch/v1", "Job", "\nspec:\n  suspend: true"))
                .isEqualTo("document 1 (Job a, line 5): spec.template: is required");
    }

    @Test
    void jsonHasLinesToo() {
        assertRefused(INVALID, """
                {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"},
                 "spec": {"containers": [{"args": [
                   "sleep",
                   5]}]}}
                """).startsWith("document 1 (Pod a, line 4): spec.containers[0].args[1]:");
    }

    @Test
    void aFieldKeepsItsLineWhenSeveralFilesAreSentAsOne() {
        ManifestFiles files = new ManifestFiles();
        files.add("pod.yaml", POD.getBytes(StandardCharsets.UTF_8));
        files.add(
                "web.yaml",
                with("CONTAINER", "args:\n            - sleep\n            - 5").getBytes(StandardCharsets.UTF_8));

        assertThatThrownBy(() -> read(files.body()))
                .extracting(refusal -> files.locate(String.valueOf(refusal.getMessage())))
                .asString()
                .startsWith("web.yaml: document 1 (Deployment web, line 18): spec.template.spec.containers[0].args[1]");
    }

    private static String with(String place, String field) {
        return DEPLOYMENT.replaceAll("(?m)(?!" + place + ")\\b[A-Z]{3,}$", "").replace(place, field);
    }
}
