package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.controller;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class PuttingBackIT extends AgentScenario {
    private static final String AUTOSCALER = """
            {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
             spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
            """;

    /** The API server stores much of this in another form than it is written. */
    private static final String WEB = """
            {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {}}, novelty: 1,
             spec: {replicas: 2, paused: false, minReadySeconds: 0, strategy: {type: Recreate},
              selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, creationTimestamp: null},
               spec: {tolerations: [], nodeSelector: {}, hostNetwork: false, containers: [{name: main, image: busybox,
                args: [a, b], imagePullPolicy: '', future: [x], ports: [{containerPort: 53},
                 {containerPort: 53, protocol: UDP}], env: [{name: A, value: a}, {name: B, value: ''}],
                resources: {requests: {cpu: 0.005, memory: 1024Ki}}}]}}}}
            """;

    private static final String SERVICE = """
            {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, clusterIP: '',
             selector: {app: web}, ports: [{name: http, port: 80}]}}
            """;
    private static final String SECRET =
            "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: hunter2, empty: ''}}";
    private static final String ACCOUNT = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, secrets: []}";
    private static final String CLAIM = """
            {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
             spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}
            """;
    private static final String CONFIG = configMap("c", "a: '1', b: '2'");
    private static final String CONTAINER = "/spec/template/spec/containers/0";

    @Test
    void editsOfADeploymentAreUndoneAndAdditionsStay() {
        Delegation web = held(WEB);
        kubectl("rollout", "restart", "deployment/web");
        edit("deployment", "web", "{spec: {template: {spec: {containers: [{name: main}, {name: proxy, image: p}]}}}}");
        kubectl("set", "env", "deployment/web", "--containers=main", "THEIRS=1");
        JsonNode spec = web().path("spec");

        kubectl("scale", "deployment/web", "--replicas=0");
        putBack(web, "Deployment web", "spec.replicas");
        kubectl("set", "image", "deployment/web", "main=other");
        putBack(web, "Deployment web", "spec.template.spec.containers[main].image");
        kubectl("set", "env", "deployment/web", "--containers=main", "A-");
        putBack(web, "Deployment web", "spec.template.spec.containers[main].env[A]");
        edit("deployment", "web", "{spec: {template: {spec: {containers: [{name: main, args: [a, b, c]}]}}}}");
        putBack(web, "Deployment web", "spec.template.spec.containers[main].args");

        assertThat(web().path("spec")).isEqualTo(spec);
        assertThat(putBackCount()).isEqualTo(4);
        assertAlwaysApplied();
    }

    @Test
    void whatCannotStandBesideTheDocumentsFieldsGoes() {
        Delegation web = held(SERVICE, WEB);
        JsonNode service = live("v1", "services", "web").path("spec");

        kubectl(
                "patch",
                "service/web",
                "--type=json",
                "--patch",
                "[{\"op\":\"replace\",\"path\":\"/spec/ports/0/port\",\"value\":81}]");
        edit("deployment", "web", "{spec: {strategy: {type: RollingUpdate}}}");

        putBack(web, "Service web", "spec.ports[80]");
        putBack(web, "Deployment web", "spec.strategy.type");
        assertThat(live("v1", "services", "web").path("spec")).isEqualTo(service);
        assertThat(web().at("/spec/strategy")).hasToString("{\"type\":\"Recreate\"}");
    }

    @Test
    void editedCompanionsArePutBackAndNoSecretIsWatchedOrTold() {
        Delegation web = held(CONFIG, SECRET, SERVICE, WEB);

        edit("configmap", "c", "{data: {a: '9', b: null, theirs: '3'}}");
        edit("secret", "s", "{data: {key: null}, stringData: {empty: swordfish}}");
        edit("service", "web", "{spec: {selector: {app: other}}}");

        putBack(web, "ConfigMap c", "data.a, data.b");
        putBack(web, "Secret s", "data.key");
        putBack(web, "Service web", "spec.selector.app");
        assertThat(live("v1", "configmaps", "c").path("data"))
                .hasToString("{\"a\":\"1\",\"b\":\"2\",\"theirs\":\"3\"}");
        assertThat(live("v1", "secrets", "s").at("/data/key").asString()).isEqualTo("aHVudGVyMg==");
        assertThat(server.messages.toString()).doesNotContain("hunter2", "swordfish", "aHVudGVyMg", "c3dvcmRmaXNo");
        assertAlwaysApplied();
    }

    @Test
    void deletedObjectsAndRemovedMarksArePutBack() {
        Delegation web = held(CONFIG, SECRET, SERVICE, CLAIM, WEB);
        JsonNode marks = web().at("/metadata/labels");

        kubectl("delete", "configmap/c", "secret/s", "pvc/data", "--wait=false");
        unmark("deployment/web");
        unmark("service/web");

        List.of("ConfigMap c", "Secret s", "PersistentVolumeClaim data")
                .forEach(object -> putBack(web, object, "is put back"));
        SOON.until(() -> isMarked(web(), marks) && isMarked(live("v1", "services", "web"), marks));

        kubectl("delete", "deployment/web", "--wait=false");

        putBack(web, "Deployment web", "was deleted in the cluster, and is put back");
        assertThat(web().at("/spec/replicas").asInt()).isEqualTo(2);
        assertAlwaysApplied();
    }

    @Test
    void whatHappenedWhileTheAgentWasAwayIsPutBack() {
        Delegation web = held(CONFIG, SECRET, SERVICE, WEB);
        JsonNode marks = web().at("/metadata/labels");
        stopAgent();
        kubectl("delete", "service/web");
        edit("secret", "s", "{data: {key: null}}");
        unmark("configmap/c");
        unmark("deployment/web");
        kubectl("set", "image", "deployment/web", "main=other");

        startAgent();

        putBack(web, "Service web", "is put back");
        putBack(web, "Secret s", "data.key");
        putBack(web, "Deployment web", "containers[main].image");
        SOON.until(() -> isMarked(web(), marks) && isMarked(live("v1", "configmaps", "c"), marks));
        assertThat(web().at(CONTAINER + "/image").asString()).isEqualTo("busybox");
        assertAlwaysApplied();
    }

    @Test
    void anUndoneRolloutIsAppliedAgain() {
        Delegation first = run(WEB);
        bound(first);
        Delegation second = revise(first, WEB.replace("busybox", "next"));
        SOON.until(() -> pods().stream()
                .anyMatch(pod -> pod.getSpec().getContainers().get(0).getImage().equals("next")));

        kubectl("rollout", "undo", "deployment/web");

        putBack(second, "Deployment web", "is put back");
        assertThat(web().at(CONTAINER + "/image").asString()).isEqualTo("next");
    }

    @Test
    void whatTheApiServerNormalisesIsNeverPatched() {
        Delegation web = held(SECRET, ACCOUNT, SERVICE, CLAIM, AUTOSCALER, CONFIG, WEB);
        edit("serviceaccount", "web", "{secrets: [{name: token}]}");
        stopAgent();
        edit("configmap", "c", "{data: {a: '9'}}");

        startAgent();

        // One pass checks all objects before it reports.
        putBack(web, "ConfigMap c", "data.a");
        assertThat(calls).filteredOn(call -> call.startsWith("patch ")).containsExactly("patch ConfigMap");
    }

    @Test
    void whatAMutatingWebhookChangesIsNeverPatched(@TempDir Path directory) throws Exception {
        createByHand(configMap("first", ""));
        MutatingWebhook webhook = new MutatingWebhook(plane, namespace, directory);
        try (webhook) {
            ResourceType type = ResourceType.of(RunnableKind.DEPLOYMENT);
            SOON.until(() -> member.dryRun(type, namespace, Manifests.item(WEB).document())
                    .at(CONTAINER + "/image")
                    .asString()
                    .startsWith(MutatingWebhook.MIRROR));
            Delegation web = held(CONFIG, WEB);
            kubectl("scale", "deployment/web", "--replicas=1");
            putBack(web, "Deployment web", "put back spec.replicas");
            assertThat(putBackCount()).isEqualTo(1);
            stopAgent();
            calls.clear();
            edit("configmap", "c", "{data: {a: '9'}}");

            startAgent();

            putBack(web, "ConfigMap c", "data.a");
            SOON.until(() -> calls.contains("dryRun Deployment"));
            // An attempt has one pass at a time, so the next repair shows that the Deployment's has ended.
            edit("configmap", "c", "{data: {b: '9'}}");
            putBack(web, "ConfigMap c", "data.b");
            assertThat(calls).doesNotContain("patch Deployment");
        }
    }

    @Test
    void anObjectThatSomeoneMadeAnewAsTheirOwnIsAConflictUntilItGoes() {
        Delegation web = held(CONFIG, WEB);
        AtomicBoolean swapping = new AtomicBoolean(true);
        interceptor = (call, real) -> {
            SOON.untilFalse(swapping);
            return real.call();
        };
        kubectl("delete", "configmap/c");
        createByHand(configMap("c", "a: theirs"));
        swapping.set(false);

        assertThat(refusal(web).reason()).isEqualTo("Conflict");
        stopAgent();
        startAgent();
        assertThat(refusal(web).reason()).isEqualTo("Conflict");
        kubectl("scale", "deployment/web", "--replicas=0");
        putBack(web, "Deployment web", "spec.replicas");
        assertThat(calls).doesNotContain("patch ConfigMap");

        kubectl("delete", "configmap/c", "--wait=false");

        putBack(web, "ConfigMap c", "is put back");
        progress(web, Report.Progress::applied);
    }

    @Test
    void aRepairThatIsRefusedIsToldAndLeavesTheRevisionApplied() {
        Delegation web = held(CONFIG, WEB);

        edit("configmap", "c", "{immutable: true, data: {a: '9'}}");

        assertThat(awaitReport(
                                web,
                                Report.Observed.class,
                                event -> event.reason().equals("PutBackFailed"))
                        .message())
                .contains("immutable");
        assertAlwaysApplied();
    }

    @Test
    void theMembersAutoscalerKeepsItsReplicasThroughAnUpdateARestartAndARepair() {
        Delegation first = held(AUTOSCALER, controller("Deployment", "web", "replicas: 1,", "1m"));
        // The real autoscaler needs no metrics to bring a target up to its minimum.
        edit("hpa", "web", "{spec: {minReplicas: 3}}");
        SOON.until(() -> replicas() == 3);
        edit("hpa", "web", "{spec: {minReplicas: 1}}");

        String next = controller("Deployment", "web", "replicas: 1,", "2m");
        Delegation second = revise(first, AUTOSCALER, next);
        assertThat(bound(second).runnables().get(0).wantedPods()).isEqualTo(3);
        assertThat(replicas()).isEqualTo(3);

        restate(second, Delegation.Tenure.HELD, AUTOSCALER, next);
        stopAgent();
        startAgent();
        bound(second);
        kubectl("set", "image", "deployment/web", "main=other");

        putBack(second, "Deployment web", "put back spec.template.spec.containers[main].image");
        assertThat(replicas()).isEqualTo(3);
        assertThat(putBackCount()).isEqualTo(1);
    }

    @Test
    void anAutoscalerFromOutsideTheBundleKeepsItsReplicasToo() {
        Delegation web = held(WEB);
        createByHand(AUTOSCALER.replace("maxReplicas", "minReplicas: 3, maxReplicas"));
        SOON.until(() -> replicas() == 3);

        kubectl("set", "image", "deployment/web", "main=other");

        putBack(web, "Deployment web", "put back spec.template.spec.containers[main].image");
        assertThat(replicas()).isEqualTo(3);
        assertThat(putBackCount()).isEqualTo(1);
    }

    @Test
    void aWatchOfCompanionsBringsOnlyTheirMetadata() {
        createByHand(CONFIG);
        List<JsonNode> heard = new CopyOnWriteArrayList<>();
        KubeApi.Watcher watcher = (KubeApi.Watcher) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KubeApi.Watcher.class}, (proxy, method, args) -> {
                    if (method.getName().equals("changed")) {
                        heard.add((JsonNode) args[0]);
                    }
                    return null;
                });
        ListQuery query = new ListQuery(
                new ResourceType("v1", "ConfigMap", "configmaps"),
                namespace,
                Map.of(),
                Map.of("metadata.name", "c"),
                true);
        KubeApi.Watch watch = member.watch(query, watcher);
        SOON.until(() -> heard.size() == 1);

        edit("configmap", "c", "{data: {a: '9'}}");

        SOON.until(() -> heard.size() == 2);
        watch.close();
        assertThat(heard).allMatch(object -> object.has("metadata") && !object.has("data"));
    }

    private void putBack(Delegation delegation, String object, String ending) {
        awaitReport(
                delegation,
                Report.Observed.class,
                event -> event.reason().equals("PutBack")
                        && event.object().equals(object)
                        && event.message().endsWith(ending));
    }

    private void assertAlwaysApplied() {
        assertThat(server.reports)
                .noneMatch(report -> report instanceof Report.Progress progress
                        && (!progress.applied() || progress.refusal() != null));
    }

    private void unmark(String object) {
        kubectl("patch", object, "--type=merge", "--patch", "{\"metadata\":{\"labels\":null,\"annotations\":null}}");
    }

    private static boolean isMarked(JsonNode object, JsonNode labels) {
        return object.at("/metadata/labels").equals(labels)
                && object.at("/metadata/annotations").has(Marks.DIGEST);
    }

    private JsonNode web() {
        return live("apps/v1", "deployments", "web");
    }

    private int replicas() {
        return web().at("/spec/replicas").asInt();
    }
}
