package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.ServerProcess;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Services across three real control planes, under a server that soon takes a silent member for lost. */
class ServicesIT extends EndToEnd {
    private static final String DIVIDED = placement("replicas: Divided");
    private static final Map<KubeControlPlane, AgentProcess> AGENTS = new LinkedHashMap<>();

    private static KubeControlPlane north;
    private static ServerProcess server;

    @BeforeAll
    static void install() {
        Path logs = Directories.emptied(Path.of("target/logs/services"));
        north = SharedPlanes.another("north");
        server = new ServerProcess(Fleet.REPOSITORY, logs.resolve("server.log"))
                .with("FEDERATION_CLUSTERS_STALE_AFTER", "9s")
                .with("FEDERATION_CLUSTERS_LOST_AFTER", "15s");
        server.start();
        Api admin = new Api(server.url(), server.adminToken());
        for (KubeControlPlane plane : List.of(SharedPlanes.east(), SharedPlanes.west(), north)) {
            admin.put(
                            "/clusters/" + plane.name(),
                            "{\"labels\": {\"site\": \"%s\"}, \"weight\": %d}"
                                    .formatted(plane.name(), AGENTS.isEmpty() ? 2 : 1))
                    .expect(201);
            String token = admin.issueToken("{\"role\": \"agent\", \"cluster\": \"%s\"}".formatted(plane.name()));
            AGENTS.put(
                    plane,
                    new AgentProcess(
                            Fleet.REPOSITORY,
                            server.url(),
                            token,
                            plane.kubeconfig(),
                            logs.resolve("agent-" + plane.name() + ".log")));
        }
    }

    @AfterAll
    static void uninstall() {
        AGENTS.values().forEach(AgentProcess::close);
        server.close();
        north.close();
    }

    @BeforeEach
    void giveEachPlaneANode() {
        api = new Api(server.url(), server.adminToken());
        north.reset();
        AGENTS.values().forEach(AgentProcess::start);
        for (KubeControlPlane plane : AGENTS.keySet()) {
            api.put("/clusters/" + plane.name(), "{\"cordoned\": false}").expect(200);
            plane.addNode(Machine.named(namespace).cpu("16"));
        }
        AGENTS.keySet().forEach(this::awaitReady);
        startPods(true);
    }

    @AfterEach
    void deleteTheWorkloads() {
        AGENTS.values().forEach(AgentProcess::start);
        List<String> names = api.get("/workloads")
                .expect(200)
                .path("items")
                .valueStream()
                .map(item -> item.path("name").asString())
                .toList();
        names.forEach(name -> api.delete(path(name)));
        names.forEach(this::awaitGone);
    }

    @Test
    void eightReplicasAreDividedByWeightAndANinthCreatesExactlyOnePod() {
        assertThat(rollOut(deployment("web", 8, "web:1") + DIVIDED)
                        .path("readyReplicas")
                        .asInt())
                .isEqualTo(8);
        assertThat(readyPods()).containsExactly(4, 2, 2);
        List<String> before = podUids();

        rollOut(deployment("web", 9, "web:1") + DIVIDED);

        assertThat(readyPods()).containsExactly(5, 2, 2);
        assertThat(podUids()).containsAll(before).hasSize(9);
        eventually()
                .untilAsserted(
                        () -> assertThat(podsEverCreated).as("in east and west").hasSize(7));
    }

    @Test
    void aBadRevisionStopsAfterTheFirstClusterAndRollbackRestoresIt() {
        rollOut(deployment("web", 2, "web:1") + placement("replicas: Duplicated"));
        startPods(false);

        api.put(
                        path("web"),
                        deployment("web", 2, "web:bad")
                                + placement("replicas: Duplicated, rollout: {progressDeadline: 5s}"))
                .expect(200);

        assertThat(api.get(path("web") + "/wait").expect(424).path("reason").asString())
                .isEqualTo("ProgressDeadlineExceeded");
        eventually().untilAsserted(() -> assertThat(images()).containsExactlyInAnyOrder("web:bad", "web:1", "web:1"));
        assertThat(readyPods()).containsExactly(2, 2, 2);

        assertThat(api.post(path("web") + "/rollback", "")
                        .expect(200)
                        .path("revision")
                        .asInt())
                .isEqualTo(3);
        api.get(path("web") + "/wait").expect(200);
        assertThat(images()).containsOnly("web:1");
    }

    @Test
    void withOneAgentKilledADeploymentMovesAndAJobIsUnknownAndIsNotRunAgain() {
        rollOut(Manifests.preferring(east, deployment("web", 2, "web:1")));
        submit("build", Manifests.preferring(east, job("build", "1")));
        awaitPhase("build", "Running");

        AGENTS.get(east).kill();

        eventually()
                .untilAsserted(
                        () -> assertThat(workload("web").path("placements").findValuesAsString("cluster"))
                                .hasSize(1)
                                .doesNotContain("east"));
        api.get(path("web") + "/wait").expect(200);
        assertThat(phaseOf(workload("build"))).isEqualTo("Unknown");
        assertThat(readyPods()).containsExactlyInAnyOrder(3, 2, 0).startsWith(3);

        AGENTS.get(east).start();
        east.kubelet().finish(awaitBound(east, 1).get(0), 0);
        assertThat(api.get(path("build") + "/wait")
                        .expect(200)
                        .at("/placements/0/attempt")
                        .asInt())
                .isEqualTo(1);
        assertThat(readyPods()).containsExactlyInAnyOrder(0, 2, 0).startsWith(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"replicas: Divided", "prefer: [{matchLabels: {site: east}}]"})
    void aDrainNeverDropsBelowTheWantedNumberOfReadyReplicas(String terms) {
        rollOut(deployment("web", 4, "web:1") + placement(terms));
        List<Integer> before = readyPods();
        startPods(false);

        assertThat(api.post("/clusters/east/drain", "")
                        .expect(202)
                        .at("/moving/0/name")
                        .asString())
                .isEqualTo("web");

        // One new pod after another becomes ready, and the old ones stay for as long as one is missing.
        eventually()
                .untilAsserted(
                        () -> assertThat(pods().filter(pod -> pod.getSpec().getNodeName() != null))
                                .hasSize(4 + before.get(0)));
        int ready = 4;
        for (KubeControlPlane plane : List.of(west, north)) {
            for (Pod pod : plane.pods(namespace).stream()
                    .filter(any -> !Readiness.isPodReady(any))
                    .toList()) {
                int expected = ready++;
                eventually().until(() -> workload("web").path("readyReplicas").asInt() == expected);
                assertThat(readyPods().get(0)).isEqualTo(before.get(0));
                plane.kubelet().run(pod);
            }
        }
        awaitBound(east, 0);
        assertThat(readyPods().stream().mapToInt(Integer::intValue).sum()).isEqualTo(4);
    }

    @Test
    void eachClusterGetsItsOverrides() {
        rollOut(deployment("web", 1, "web:1") + placement("""
                replicas: Duplicated, overrides: [{clusterSelector: {matchLabels: {site: west}},
                  target: {kind: Deployment, name: web}, patch: [{op: replace, path: /spec/replicas, value: 3},
                  {op: replace, path: /spec/template/spec/containers/0/image, value: 'mirror/web:1'}]}]"""));

        assertThat(images()).containsExactly("web:1", "mirror/web:1", "web:1");
        assertThat(readyPods()).containsExactly(1, 3, 1);
    }

    /** The test plays the autoscaler. */
    @Test
    void workWaitsInAClusterForTheNodeThatItDeclares() {
        String pool = "{\"labels\": {\"pool\": \"large\"}, \"allocatable\": {\"cpu\": \"64\"}, \"count\": 1}";
        api.put("/clusters/north", "{\"scalableNodes\": [" + pool + "]}").expect(200);

        assertThat(place("large", Manifests.pod("large", "40") + placement("startWithin: 1s")))
                .isEqualTo("north");
        eventually()
                .untilAsserted(
                        () -> assertThat(workload("large").path("message").asString(""))
                                .contains("autoscaler", "Insufficient cpu"));
        north.addNode(Machine.named("added").cpu("64"));

        assertThat(awaitPhase("large", "Running").at("/placements/0/attempt").asInt())
                .isEqualTo(1);
        api.put("/clusters/north", "{\"scalableNodes\": []}").expect(200);
    }

    private JsonNode rollOut(String manifest) {
        assertThat(api.put(path("web"), manifest).status()).isIn(200, 201);
        return api.get(path("web") + "/wait?timeout=100s").expect(200);
    }

    private void awaitReady(KubeControlPlane plane) {
        String probe = Manifests.only(
                plane,
                Manifests.withPodField(job("probe", "1"), "nodeSelector: {kubernetes.io/hostname: " + namespace + "}"));
        AGENTS.get(plane).awaitJoined(() -> explain(plane, probe).path("fits").asBoolean());
    }

    private static void startPods(boolean on) {
        AGENTS.keySet().forEach(plane -> plane.kubelet().startPods(on));
    }

    private Stream<Pod> pods() {
        return AGENTS.keySet().stream().flatMap(plane -> plane.pods(namespace).stream());
    }

    private List<String> podUids() {
        return pods().map(pod -> pod.getMetadata().getUid()).toList();
    }

    /** In east, west and north. */
    private List<Integer> readyPods() {
        return AGENTS.keySet().stream()
                .map(plane -> (int) plane.pods(namespace).stream()
                        .filter(pod -> Readiness.isPodReady(pod) && !pod.isMarkedForDeletion())
                        .count())
                .toList();
    }

    private List<String> images() {
        return AGENTS.keySet().stream()
                .map(plane -> plane.client()
                        .apps()
                        .deployments()
                        .inNamespace(namespace)
                        .withName("web")
                        .require())
                .map(web -> web.getSpec()
                        .getTemplate()
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getImage())
                .toList();
    }
}
