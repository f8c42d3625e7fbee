package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.ServerProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/** The packaged server, and a packaged agent in each of the two control planes, as its chart sets it up. */
public final class Fleet implements AutoCloseable {
    static final Path REPOSITORY = Path.of("..").toAbsolutePath().normalize();

    private final Path logs = Directories.emptied(Path.of("target/logs/fleet"));
    private final ServerProcess server = new ServerProcess(REPOSITORY, logs.resolve("server.log"))
            .with("LOGGING_STRUCTURED_FORMAT_FILE", "ecs")
            .with("LOGGING_FILE_NAME", structuredLog("server").toString());
    private final Api admin = new Api(server.url(), server.adminToken());
    private final Map<KubeControlPlane, AgentProcess> agents = new LinkedHashMap<>();

    /** A limit that only a hang reaches. */
    static ConditionFactory eventually() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .atMost(Duration.ofMinutes(1));
    }

    public ServerProcess server() {
        return server;
    }

    AgentProcess agent(KubeControlPlane plane) {
        return agents.get(plane);
    }

    /** What the program logs, as JSON. */
    Path structuredLog(String program) {
        return logs.resolve(program + ".json").toAbsolutePath();
    }

    public Api admin() {
        return admin;
    }

    /** Starts whatever is not running, and leaves two Ready clusters with no workload and no node. */
    void reset() {
        server.start();
        List<KubeControlPlane> planes = List.of(SharedPlanes.east(), SharedPlanes.west());
        planes.forEach(plane -> agents.computeIfAbsent(plane, this::register).start());
        for (JsonNode workload : admin.get("/workloads").expect(200).path("items")) {
            admin.delete("/namespaces/%s/workloads/%s"
                    .formatted(
                            workload.path("namespace").asString(),
                            workload.path("name").asString()));
        }
        planes.forEach(plane -> plane.kubelet().confirmDeletions(true));
        planes.forEach(this::awaitReady);
        eventually()
                .untilAsserted(
                        () -> assertThat(admin.get("/workloads").expect(200).path("items"))
                                .isEmpty());
        planes.forEach(KubeControlPlane::reset);
        planes.forEach(this::resetRegistration);
        planes.forEach(this::addNodes);
    }

    /** Returns once the server knows all of the plane's nodes. */
    void addNodes(KubeControlPlane plane, Machine... machines) {
        Stream.of(machines).forEach(plane::addNode);
        int nodes = plane.client().nodes().list().getItems().size();
        eventually()
                .untilAsserted(
                        () -> assertThat(cluster(plane).path("nodes").asInt()).isEqualTo(nodes));
    }

    public void addNodes(KubeControlPlane plane, int count, String cpu) {
        addNodes(
                plane,
                IntStream.range(0, count)
                        .mapToObj(i -> Machine.named(plane.name() + "-" + i).cpu(cpu))
                        .toArray(Machine[]::new));
    }

    JsonNode cluster(KubeControlPlane plane) {
        return admin.get("/clusters/" + plane.name()).expect(200);
    }

    void awaitReady(KubeControlPlane plane) {
        agent(plane).awaitJoined(() -> cluster(plane).path("state").asString().equals("Ready"));
    }

    /** Returns once the server has noticed. */
    void killAgent(KubeControlPlane plane) {
        agent(plane).kill();
        eventually()
                .untilAsserted(() ->
                        assertThat(cluster(plane).path("state").asString()).isEqualTo("Stale"));
    }

    void startAgent(KubeControlPlane plane) {
        agent(plane).start();
        awaitReady(plane);
    }

    @Override
    public void close() {
        agents.values().forEach(AgentProcess::close);
        server.close();
    }

    private void resetRegistration(KubeControlPlane plane) {
        String settings = "{\"labels\": {\"site\": \"%s\"}, \"cordoned\": false}".formatted(plane.name());
        assertThat(admin.put("/clusters/" + plane.name(), settings).status()).isIn(200, 201);
    }

    private AgentProcess register(KubeControlPlane plane) {
        String name = plane.name();
        plane.client().resource(Manifests.WIDGET_DEFINITION).serverSideApply();
        resetRegistration(plane);
        String token = admin.issueToken("{\"role\": \"agent\", \"cluster\": \"%s\"}".formatted(name));
        ChartPod pod = ChartPod.ofNewAgent(
                plane,
                server.url(),
                token,
                "extraKinds[0].kind=Widget,extraKinds[0].group=lab.federation.dev,extraKinds[0].resource=widgets",
                "rbac.keptn=true");
        return pod.agent(logs.resolve("agent-" + name + ".log"))
                .with("LOGGING_STRUCTURED_FORMAT_FILE", "ecs")
                .with("LOGGING_FILE_NAME", structuredLog("agent-" + name).toString());
    }
}
