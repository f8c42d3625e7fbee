package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.job;
import static dev.federation.lab.e2e.agent.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What other clients have written into our objects must survive repairs and updates. */
class OtherWritersIT extends AgentScenario {
    private static final String ACCOUNT =
            "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, imagePullSecrets: [%s], secrets: [%s]}";
    private static final String SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {%s}}";
    private static final String WEB = """
            {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2,
              selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
                spec: {tolerations: [{key: %1$s, operator: Exists, value: ''}], containers: [{name: main, image: %1$s,
                  env: [{name: SAME, value: a}, {name: %1$s, value: b}]}]}}}}
            """;
    private static final String AUTOSCALER = """
            {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {minReplicas: 3,
              maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
            """;

    @Test
    void entriesThatThePlatformAppendsToAServiceAccountStayAndOursComeAndGo() {
        Delegation first = held(ACCOUNT.formatted("{name: a}, {name: b}", "{name: a}"));
        edit("sa", "web", "{imagePullSecrets: [{name: b}, {name: platform}], secrets: [{name: platform}]}");
        event(first, "PutBack", "imagePullSecrets");
        assertThat(names(account().path("imagePullSecrets"))).containsExactly("a", "b", "platform");

        stopAgent();
        Delegation second = update(first, ACCOUNT.formatted("{name: b}, {name: c}", ""));
        startAgent();
        applied(second);

        assertThat(names(account().path("imagePullSecrets"))).containsExactly("b", "platform", "c");
        assertThat(names(account().path("secrets"))).containsExactly("platform");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInjectedSidecarVariableAndTolerationSurviveANewImage(boolean hasFingerprints) {
        Delegation first = held(WEB.formatted("one"));
        edit("deployment", "web", """
                {spec: {template: {spec: {tolerations: [{key: one, operator: Exists}, {key: spot, operator: Exists}],
                  containers: [{name: main}, {name: proxy, image: p}]}}}}
                """);
        kubectl("set", "env", "deployment/web", "--containers=main", "THEIRS=1");
        if (!hasFingerprints) {
            kubectl("annotate", "deployment/web", "federation.dev/fields-");
            stopAgent();
            startAgent();
            applied(first);
        }

        applied(update(first, WEB.formatted("two")));

        JsonNode pod = web().at("/spec/template/spec");
        assertThat(pod.path("containers").findValuesAsString("image")).containsExactly("two", "p");
        assertThat(names(pod.at("/containers/0/env"))).containsExactlyInAnyOrder("SAME", "two", "THEIRS");
        assertThat(pod.path("tolerations").findValuesAsString("key")).containsExactly("two", "spot");
        assertThat(putBackCount()).isZero();
    }

    @Test
    void aFieldThatTheRevisionDoesNotChangeIsNotSent() {
        String claim = """
                {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, labels: {version: %s}},
                  spec: {volumeName: '', accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
                """;
        Delegation first = held(claim.formatted("one"));
        edit("pvc", "data", "{spec: {volumeName: chosen}}");

        stopAgent();
        Delegation second = update(first, claim.formatted("two"));
        startAgent();

        assertThat(progress(second, report -> report.applied() || report.refusal() != null)
                        .refusal())
                .isNull();
        JsonNode live = live("v1", "persistentvolumeclaims", "data");
        assertThat(live.at("/metadata/labels/version").asString()).isEqualTo("two");
        assertThat(live.at("/spec/volumeName").asString()).isEqualTo("chosen");
    }

    @Test
    void anAdditionThatCannotStandBesideTheRevisionGivesWay() {
        String service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [%s]}}";
        Delegation first = held(service.formatted("{name: http, port: 80}"));
        edit("service", "web", "{spec: {ports: [{name: metrics, port: 9000}]}}");

        applied(update(first, service.formatted("{name: http, port: 80}, {name: metrics, port: 9090}")));

        assertThat(live("v1", "services", "web").at("/spec/ports").findValuesAsString("port"))
                .containsExactly("80", "9090");
    }

    @Test
    void aValueThatAControllerWroteIntoASecretStaysUntilARevisionChangesThatKey() {
        Delegation first = held(SECRET.formatted("cert: '', password: changeme, other: one"));
        edit("secret", "s", "{stringData: {cert: issued, password: swordfish}}");
        stopAgent();
        startAgent();
        assertThat(event(first, "SecretDiffers", "").message()).endsWith("cert, password");

        Delegation second = applied(update(first, SECRET.formatted("cert: '', password: changeme, other: two")));
        assertThat(secretValues()).containsExactly("issued", "two", "swordfish");

        stopAgent();
        Delegation third = update(second, SECRET.formatted("cert: '', password: changeme, other: three"));
        startAgent();
        applied(third);
        assertThat(secretValues()).containsExactly("issued", "three", "swordfish");

        applied(update(third, SECRET.formatted("cert: '', password: rotated, other: three")));
        assertThat(secretValues()).containsExactly("issued", "three", "rotated");
        assertThat(server.messages.toString()).doesNotContain("swordfish", "c3dvcmRmaXNo");
    }

    @Test
    void replicasThatAnAutoscalerOutsideTheBundleSetSurviveAnUpdateWhileItExists() {
        Delegation first = held(WEB.formatted("one"));
        createByHand(AUTOSCALER);
        status(first, status -> status.autoscaled() && status.wantedPods() == 3);
        edit("hpa", "web", "{spec: {minReplicas: 1}}");

        Delegation second = applied(update(first, WEB.formatted("two")));
        assertThat(replicas()).isEqualTo(3);

        kubectl("delete", "hpa/web");
        applied(update(second, WEB.formatted("three")));
        assertThat(replicas()).isEqualTo(2);
    }

    @Test
    void replicasThatAnotherControllerScaledSurviveARepairAndAnUpdateButNotKubectl() {
        Delegation first = held(WEB.formatted("one"));
        scaleAs("keda", 4);

        kubectl("set", "image", "deployment/web", "main=other");
        event(first, "PutBack", "image");
        Delegation second = applied(update(first, WEB.formatted("two")));

        assertThat(replicas()).isEqualTo(4);
        status(second, status -> status.autoscaled() && status.wantedPods() == 4);
        kubectl("scale", "deployment/web", "--replicas=1");
        event(second, "PutBack", "spec.replicas");
    }

    @Test
    void anAutoscalerMayScaleToZeroAndBack() {
        Delegation first = held(WEB.formatted("one"));
        scaleAs("keda", 3);
        status(first, RunnableStatus::autoscaled);

        scaleAs("keda", 0);
        Delegation second = applied(update(first, WEB.formatted("two")));
        assertThat(replicas()).isZero();

        scaleAs("keda", 4);
        stopAgent();
        startAgent();
        applied(update(second, WEB.formatted("three")));
        assertThat(replicas()).isEqualTo(4);
    }

    @Test
    void aDroppedAutoscalerKeepsItsReplicasUntilItGoes() {
        Delegation first = held(AUTOSCALER, WEB.formatted("one"));
        scaleAs("kube-controller-manager", 3); // As the real autoscaler would, after 15 s.

        Delegation second = applied(update(first, WEB.formatted("two")));
        assertThat(replicas()).isEqualTo(3);

        plane.kubelet().startPods(true);
        pruned(second);
        SOON.until(() -> replicas() == 2);
    }

    @Test
    void aRevisionChangesASharedCompanionOnlyWhenAllItsUsersAreOrderedTheSame() {
        Delegation one = held(SECRET.formatted("a: old"), configMap("shared", "a: old"));
        Delegation two = held(configMap("shared", "a: old"));

        Delegation next = update(one, SECRET.formatted("a: new"), configMap("shared", "a: new"));
        Report.Progress answer = progress(next, report -> report.applied() || report.refusal() != null);
        assertThat(answer.refusal())
                .isEqualTo(new Report.Refusal(
                        "Conflict", "ConfigMap shared is used by another workload, with other content", false));
        assertThat(calls).noneMatch(call -> call.startsWith("patch "));

        applied(update(two, configMap("shared", "a: new")));
        applied(next);
        assertThat(live("v1", "configmaps", "shared").at("/data/a").asString()).isEqualTo("new");
    }

    @Test
    void aTokenSecretIsMadeAfterItsServiceAccount() {
        applied(run(
                "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}",
                """
                {apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
                  metadata: {name: s, annotations: {kubernetes.io/service-account.name: web}}}
                """,
                ACCOUNT.formatted("", ""),
                "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {}}",
                job("j", 1, "1m")));

        assertThat(calls)
                .containsSubsequence(
                        "create NetworkPolicy",
                        "create ServiceAccount",
                        "create Secret",
                        "create Service",
                        "create Job");
        SOON.until(() -> live("v1", "secrets", "s").path("data").has("token"));
    }

    private void scaleAs(String manager, int replicas) {
        String path = "/apis/apps/v1/namespaces/" + namespace + "/deployments/web/scale?fieldManager=" + manager;
        plane.client().raw(path, "PUT", """
                {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "web", "namespace": "%s"},
                  "spec": {"replicas": %d}}
                """.formatted(namespace, replicas));
    }

    /** In the order of their keys. */
    private List<String> secretValues() {
        return live("v1", "secrets", "s")
                .path("data")
                .valueStream()
                .map(value -> new String(Base64.getDecoder().decode(value.asString()), StandardCharsets.UTF_8))
                .toList();
    }

    private static List<String> names(JsonNode list) {
        return list.findValuesAsString("name");
    }

    private JsonNode account() {
        return live("v1", "serviceaccounts", "web");
    }

    private JsonNode web() {
        return live("apps/v1", "deployments", "web");
    }

    private int replicas() {
        return web().at("/spec/replicas").asInt();
    }
}
