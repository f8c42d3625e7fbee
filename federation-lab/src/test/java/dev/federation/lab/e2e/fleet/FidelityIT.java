package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.configMap;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class FidelityIT extends EndToEnd {
    @BeforeEach
    void addANode() {
        fleet.addNodes(east, 1, "8");
    }

    @Test
    void fieldsThatPlayNoPartInChoosingReachTheMember() {
        east.client().resource("""
                apiVersion: node.k8s.io/v1
                kind: RuntimeClass
                metadata: {name: sandbox}
                handler: runsc
                """).serverSideApply();

        submit("odd", pod("odd", "1").replace("Never", "OnFailure") + """
                  runtimeClassName: sandbox
                  hostUsers: false
                  activeDeadlineSeconds: 600
                  hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]
                """);

        PodSpec spec = awaitBound(east, 1).get(0).getSpec();
        assertThat(spec.getRuntimeClassName()).isEqualTo("sandbox");
        assertThat(spec.getRestartPolicy()).isEqualTo("OnFailure");
        assertThat(spec.getHostUsers()).isFalse();
        assertThat(spec.getActiveDeadlineSeconds()).isEqualTo(600);
        assertThat(spec.getHostAliases().get(0).getHostnames()).containsExactly("db");
    }

    @Test
    void fieldsThatNoClientKnowsSurviveCreatingAndUpdating() {
        String spec =
                "{\"size\": %d, \"empty\": {}, \"none\": [], \"large\": 9007199254740993, \"deep\": [{\"on\": \"y\"}]}";
        String widget = """
                {"apiVersion": "lab.federation.dev/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": %s}""";

        String inEast = path("widget") + "?clusterSelector=site=east";
        api.put(inEast, widget.formatted(spec.formatted(1))).expect(201);
        api.get(path("widget") + "/wait").expect(200);
        assertThat(storedWidget().path("spec")).isEqualTo(Json.MAPPER.readTree(spec.formatted(1)));

        ObjectNode edited = storedWidget().put("addedInTheMember", true);
        east.client().raw(widgetPath(), "PUT", edited.toString());
        api.put(inEast, widget.formatted(spec.formatted(2))).expect(200);

        eventually()
                .untilAsserted(() ->
                        assertThat(storedWidget().path("spec")).isEqualTo(Json.MAPPER.readTree(spec.formatted(2))));
        assertThat(storedWidget().has("addedInTheMember")).isTrue();
    }

    @Test
    void configurationIsCreatedBeforeThePodThatComesFirstInTheBundle() {
        submit("app", pod("app", "1") + """
                  volumes: [{name: a, configMap: {name: settings}}, {name: b, secret: {secretName: keys}}]
                ---
                {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}
                ---
                {apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {key: made-up}}
                """);

        assertPodsEverCreated("app");
        Pod pod = podsEverCreated.get(0);
        assertThat(writtenAt(east.client()
                        .configMaps()
                        .inNamespace(namespace)
                        .withName("settings")
                        .require()))
                .isLessThan(writtenAt(pod));
        assertThat(writtenAt(east.client()
                        .secrets()
                        .inNamespace(namespace)
                        .withName("keys")
                        .require()))
                .isLessThan(writtenAt(pod));
    }

    @Test
    void noPodIsCreatedWhenTheMemberRefusesItsConfiguration() {
        submit("app", pod("app", "1") + """
                ---
                {apiVersion: v1, kind: Secret, metadata: {name: tls}, type: kubernetes.io/tls, stringData: {a: b}}
                """);

        assertThat(api.get(path("app") + "/wait").expect(424).toString()).contains("tls.crt");
        assertThat(east.pods(namespace)).isEmpty();
        assertThat(podsEverCreated).isEmpty();
    }

    @Test
    void aMountWithoutItsVolumeComesBackAsTheApiServersOwnError() {
        submit("app", pod("app", "1") + """
                  initContainers: [{name: first, image: busybox, volumeMounts: [{name: lost, mountPath: /a}]}]
                """);

        assertThat(api.get(path("app") + "/wait").expect(424).toString())
                .contains("spec.initContainers[0].volumeMounts[0].name: Not found");
    }

    @Test
    void aJobSentAgainIsLeftAloneAndAChangedOneIsRefusedUntilItCanBeReplaced() {
        submit("once", job("once", "1"));
        Pod first = awaitBound(east, 1).get(0);
        east.kubelet().run(first);

        assertThat(api.put(path("once"), job("once", "1"))
                        .expect(200)
                        .path("revision")
                        .asInt())
                .isEqualTo(1);
        assertThat(api.put(path("once"), job("once", "2")).expect(409).toString())
                .contains("cannot be changed");
        east.kubelet().finish(first, 0);
        awaitPhase("once", "Succeeded");
        assertPodsEverCreated("once");

        api.put(path("once"), job("once", "2")).expect(200);
        assertPodsEverCreated("once", "once");
    }

    @Test
    void theLargestConfigMapThatKubernetesTakesIsCreatedAndUpdated() {
        for (String letter : List.of("a", "b")) {
            String mebibyte = letter.repeat(1 << 20);

            api.put(path("large") + "?clusterSelector=site=east", configMap("large", mebibyte))
                    .expect(letter.equals("a") ? 201 : 200);

            api.get(path("large") + "/wait").expect(200);
            ConfigMap stored = east.client()
                    .configMaps()
                    .inNamespace(namespace)
                    .withName("large")
                    .require();
            assertThat(mebibyte.equals(stored.getData().get("mode"))).isTrue();
        }
    }

    private String widgetPath() {
        return "/apis/lab.federation.dev/v1/namespaces/" + namespace + "/widgets/w";
    }

    private ObjectNode storedWidget() {
        return Json.MAPPER.readTree(east.client().raw(widgetPath())).asObject();
    }

    /** With one etcd behind the API server, resource versions count all of its writes. */
    private static long writtenAt(HasMetadata object) {
        return Long.parseLong(object.getMetadata().getResourceVersion());
    }
}
