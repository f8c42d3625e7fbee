package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.statefulSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Provisioner;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;

/** For tests of a workload's life: each cluster has a node of 8 CPUs that starts its pods, and provisions volumes. */
abstract class OnTwoClusters extends EndToEnd {
    private final List<Provisioner> provisioners = new ArrayList<>();

    @BeforeEach
    void equipTheClusters() {
        for (KubeControlPlane plane : List.of(east, west)) {
            provisioners.add(new Provisioner(plane));
            fleet.addNodes(plane, 1, "8");
            plane.kubelet().startPods(true);
        }
        for (KubeControlPlane plane : List.of(east, west)) {
            awaitFeasibleNodes(plane, statefulSet("probe", "Retain"), plane.name() + "-0");
        }
    }

    @AfterEach
    void stopProvisioning() {
        provisioners.forEach(Provisioner::close);
    }

    /** Sends a first or a later revision. */
    void send(String name, String manifest) {
        Api.Reply reply = api.put(path(name), manifest);
        assertThat(reply.status()).as("the status of %s", reply.body()).isIn(200, 201);
    }

    JsonNode rollOut(String name, String manifest) {
        send(name, manifest);
        return awaitDone(name);
    }

    JsonNode awaitDone(String name) {
        return api.get(path(name) + "/wait").expect(200);
    }

    void delete(String name) {
        api.delete(path(name)).expect(202);
        awaitGone(name);
    }

    /** Changes its registration, as the fleet's admin. */
    void configure(KubeControlPlane plane, String settings) {
        fleet.admin().put("/clusters/" + plane.name(), settings).expect(200);
    }

    /** Drains it, and sees that this workload is to move. */
    void drain(KubeControlPlane plane, String name) {
        JsonNode reply =
                fleet.admin().post("/clusters/" + plane.name() + "/drain", "").expect(202);
        assertThat(reply.path("moving").findValuesAsString("name"))
                .as("%s", reply)
                .contains(name);
    }

    /** The object of the test's namespace, or null. */
    <T extends HasMetadata> T find(KubeControlPlane plane, Class<T> kind, String name) {
        return plane.client()
                .resources(kind)
                .inNamespace(namespace)
                .withName(name)
                .get();
    }

    /** The names of the objects of this kind in the test's namespace. */
    List<String> names(KubeControlPlane plane, Class<? extends HasMetadata> kind) {
        return plane.client().resources(kind).inNamespace(namespace).list().getItems().stream()
                .map(object -> object.getMetadata().getName())
                .toList();
    }

    String passwordIn(KubeControlPlane plane, String secret) {
        assertThat(names(plane, Secret.class)).contains(secret);
        String encoded = find(plane, Secret.class, secret).getData().get("password");
        return new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8);
    }

    /** The pods with this {@code app} label that are ready, and not terminating. */
    List<Pod> readyPods(KubeControlPlane plane, String app) {
        return plane.client().pods().inNamespace(namespace).withLabel("app", app).list().getItems().stream()
                .filter(pod -> Readiness.isPodReady(pod) && !pod.isMarkedForDeletion())
                .toList();
    }

    /** Waits until the Job's pod runs, and ends it. */
    void finish(KubeControlPlane plane, String job, int exitCode) {
        List<Pod> running = eventually().until(() -> readyPods(plane, job), pods -> !pods.isEmpty());
        plane.kubelet().finish(running.get(0), exitCode);
    }

    String messageOf(String name) {
        return workload(name).path("message").asString("");
    }

    static List<String> clustersOf(JsonNode workload) {
        return workload.path("placements").findValuesAsString("cluster");
    }

    static List<String> uids(List<? extends HasMetadata> objects) {
        return objects.stream().map(object -> object.getMetadata().getUid()).toList();
    }

    static String imageOf(Pod pod) {
        return pod.getSpec().getContainers().get(0).getImage();
    }
}
