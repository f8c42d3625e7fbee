package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.configMap;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.agent.kube.Fabric8KubeApi;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.Jar;
import dev.federation.lab.process.ServerProcess;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Backs the embedded database up, and goes back to that after the members have moved on. */
@ExtendWith(SharedPlanes.class)
class RestoreIT {
    private static final String SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {a: b}}";
    private static final String CLAIM = """
            {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
             spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}""";

    @TempDir
    Path folder;

    private final Path postgres = PostgresTools.find();
    private final String namespace = "restored";
    private final ServerProcess server = new ServerProcess(
            Fleet.REPOSITORY,
            Directories.emptied(Path.of("target/logs/restore")).resolve("server.log"));
    private final Api api = new Api(server.url(), server.adminToken());
    private final List<String> podsEverCreated = new CopyOnWriteArrayList<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>(List.of(server));
    private final List<Runnable> agentRestarts = new ArrayList<>();
    private KubeControlPlane east;
    private KubeControlPlane west;

    @AfterEach
    void leaveThePlanes() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    @Test
    void anOlderDumpRunsNoJobAgainAndDeletesNothing() throws IOException {
        begin();
        String dump = folder.resolve("federation.dump").toString();
        tool("pg_dump", "--format=custom", "--file=" + dump);

        moveOn();
        server.stop();
        assertThat(serverCommand("restore", dump)).contains("Restored");
        recover();
    }

    @Test
    void oneCommandBacksUpARunningServerAndOneRestoresIt() throws IOException {
        begin();
        String backup = folder.resolve("federation.backup").toString();
        serverCommand("backup", backup);

        moveOn();
        server.stop();
        serverCommand("restore", backup);
        server.start();

        seeWhatTheServerLearns();
        assertThat(podsEverCreated).containsExactlyInAnyOrder("steady", "web", "runs", "ran", "later");
    }

    @Test
    void aCopyOfTheFilesIsNoticedWithNoSettingAndCancellingLiftsNoHold() throws IOException {
        begin();
        server.stop();
        copy(server.dataDirectory(), folder);
        server.start();

        moveOn();
        assertThat(workload("never").path("phase").asString()).isEqualTo("Pending");
        server.stop();
        copy(folder, server.dataDirectory());
        server.start();

        seeWhatTheServerLearns();
        api.post(path("web") + "/cancel", "").expect(409);
        assertThat(workload("web").path("reason").asString()).isEqualTo("Restored");
        assertThat(podsEverCreated).containsExactlyInAnyOrder("steady", "web", "runs", "ran", "later");
    }

    @Test
    void restartedAgentsStillKnowOfADeletionThatLeftNoTrace() throws IOException {
        join();
        east.addNode(Machine.named("east-0").cpu("4"));
        submit("web", web("old"));
        awaitBound(east, 1);
        server.stop();
        copy(server.dataDirectory(), folder);
        server.start();
        api.delete(path("web")).expect(202);
        eventually().untilAsserted(() -> api.get(path("web")).expect(404));
        server.stop();

        agentRestarts.forEach(Runnable::run);
        copy(folder, server.dataDirectory());
        server.start();

        eventually()
                .untilAsserted(() ->
                        assertThat(workload("web").path("reason").asString()).isEqualTo("Restored"));
        assertThat(podsEverCreated).containsExactly("web");
    }

    /** What the backup knows. */
    private void begin() {
        join();
        east.addNode(Machine.named("east-0").cpu("4"));
        submit("steady", only(east, bundle(job("steady", "1"), SECRET, configMap("shared", "one"))));
        submit("web", web("old"));
        awaitBound(east, 2);
        submit("runs", only(west, job("runs", "1")));
        submit("ran", only(west, job("ran", "1")));
        submit("never", job("never", "64"));
        awaitPhase("never", "Pending");
    }

    private void recover() throws IOException {
        server.with("FEDERATION_START_PAUSED", "true").start();

        seeWhatTheServerLearns();
        deleteStrays();
        api.put(path("web"), web("new")).expect(200);
        assertThat(fedctl("resume", "never", "-n", namespace)).contains("is resumed");
        assertThat(workload("never").path("message").asString()).contains("start-paused");
        west.kubelet().finish(podOf("runs"), 0);
        awaitPhase("runs", "Succeeded");
        awaitPhase("web", "Placed");
        assertThat(workload("ran").path("reason").asString()).isEqualTo("Restored");
        assertThat(podsEverCreated).containsExactlyInAnyOrder("steady", "web", "runs", "ran", "later");
    }

    /** What the backup does not know. */
    private void moveOn() {
        west.addNode(Machine.named("west-0").cpu("4"));
        awaitBound(west, 2);
        west.kubelet().finish(podOf("ran"), 0);
        awaitPhase("ran", "Succeeded");
        api.delete(path("ran")).expect(202);
        api.put(path("web"), web("new")).expect(200);
        submit(
                "later",
                only(east, bundle(job("later", "1"), configMap("shared", "one"), configMap("own", "x"), CLAIM)));
        awaitBound(east, 3);
        eventually().untilAsserted(() -> api.get(path("ran")).expect(404));
        eventually()
                .untilAsserted(
                        () -> assertThat(EndToEnd.settingsIn(east, namespace).getData())
                                .containsValue("new"));
    }

    private void seeWhatTheServerLearns() {
        assertThat(EndToEnd.clusterOf(awaitPhase("runs", "Placed"))).isEqualTo("west");
        awaitPhase("steady", "Placed");
        eventually()
                .untilAsserted(() -> assertThat(workload("web").path("message").asString())
                        .contains("cluster east has objects of this workload that the backup does not explain"));
        assertThat(awaitPhase("ran", "Unknown").path("message").asString()).contains("may have run");
        assertThat(EndToEnd.settingsIn(east, namespace).getData()).containsValue("new");
    }

    private void deleteStrays() throws IOException {
        String route = "/clusters/east/strays";
        JsonNode listed = api.get(route).expect(200);
        Map<String, String> strays = listed.path("items")
                .valueStream()
                .filter(stray -> stray.path("namespace").asString().equals(namespace))
                .collect(Collectors.toMap(
                        stray -> stray.path("name").asString(),
                        stray -> stray.path("uid").asString()));
        assertThat(strays).containsOnlyKeys("later", "own", "data");
        assertThat(listed.path("unchecked")).extracting(JsonNode::asString).contains("Secret");

        api.delete(route + "?uid=").expect(422);
        for (String kept : List.of(
                strays.get("data"),
                EndToEnd.settingsIn(east, namespace).getMetadata().getUid())) {
            api.delete(route + "?uid=" + strays.get("later") + "," + kept).expect(409);
        }
        assertThat(east.client()
                        .batch()
                        .v1()
                        .jobs()
                        .inNamespace(namespace)
                        .list()
                        .getItems())
                .hasSize(2);

        fedctl("strays", "east", "--delete", strays.get("later"));
        api.delete(route).expect(204);

        awaitBound(east, 2);
        assertThat(east.client().configMaps().inNamespace(namespace).list().getItems())
                .extracting(map -> map.getMetadata().getName())
                .contains("shared", "settings")
                .doesNotContain("own");
        assertThat(east.client()
                        .persistentVolumeClaims()
                        .inNamespace(namespace)
                        .list()
                        .getItems())
                .hasSize(1);
    }

    /** The server is its own, since a restore would take the shared one's other tests back in time. */
    private void join() {
        CompletableFuture<Void> started = CompletableFuture.runAsync(server::start);
        east = SharedPlanes.east();
        west = SharedPlanes.west();
        started.join();
        for (KubeControlPlane plane : List.of(east, west)) {
            plane.reset();
            plane.kubelet().confirmDeletions(true);
            opened.addLast(plane::reset);
            api.put("/clusters/" + plane.name(), "{\"labels\": {\"site\": \"%s\"}}".formatted(plane.name()))
                    .expect(201);
            String token = api.issueToken("{\"role\": \"agent\", \"cluster\": \"%s\"}".formatted(plane.name()));
            Fabric8KubeApi member = Fabric8KubeApi.fromKubeconfig(List.of(plane.kubeconfig()), null);
            opened.push(member);
            AtomicReference<Agent> agent = new AtomicReference<>();
            Runnable start = () -> {
                agent.set(new Agent(AgentSettings.of(server.url(), token), withoutListingSecrets(member)));
                agent.get().start();
            };
            start.run();
            opened.push(() -> agent.get().close());
            agentRestarts.add(() -> {
                agent.get().close();
                start.run();
            });
            opened.push(plane.client().pods().inNamespace(namespace).inform(new ResourceEventHandler<>() {
                @Override
                public void onAdd(Pod pod) {
                    podsEverCreated.add(pod.getMetadata().getLabels().get("app"));
                }

                @Override
                public void onUpdate(Pod before, Pod pod) {}

                @Override
                public void onDelete(Pod pod, boolean finalStateUnknown) {}
            }));
        }
    }

    /** As the agent's chart has it. */
    private static KubeApi withoutListingSecrets(KubeApi kubeApi) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("list")
                    && ((ListQuery) arguments[0]).type().kind().equals("Secret")) {
                throw new KubeApiException(403, "Forbidden", "secrets is forbidden");
            }
            try {
                return method.invoke(kubeApi, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (KubeApi)
                Proxy.newProxyInstance(KubeApi.class.getClassLoader(), new Class<?>[] {KubeApi.class}, handler);
    }

    private String path(String workload) {
        return "/namespaces/" + namespace + "/workloads/" + workload;
    }

    private void submit(String name, String manifest) {
        api.put(path(name), manifest).expect(201);
    }

    private JsonNode workload(String name) {
        return api.get(path(name)).expect(200);
    }

    private JsonNode awaitPhase(String name, String phase) {
        return eventually()
                .until(() -> workload(name), found -> EndToEnd.phaseOf(found).equals(phase));
    }

    private void awaitBound(KubeControlPlane plane, int count) {
        eventually()
                .untilAsserted(() -> assertThat(plane.pods(namespace))
                        .extracting(pod -> pod.getSpec().getNodeName())
                        .hasSize(count)
                        .doesNotContainNull());
    }

    private String web(String mode) {
        return only(east, bundle(deployment("web", 1, "busybox"), configMap("settings", mode)));
    }

    private Pod podOf(String app) {
        return west.pods(namespace).stream()
                .filter(pod -> app.equals(pod.getMetadata().getLabels().get("app")))
                .findFirst()
                .orElseThrow();
    }

    private static String bundle(String... documents) {
        return String.join("\n---\n", documents) + "\n";
    }

    private String fedctl(String... words) throws IOException {
        return Command.run(
                0,
                Map.of("FEDERATION_URL", server.url().toString(), "FEDERATION_TOKEN", api.token()),
                Stream.concat(Jar.CLI.command(Fleet.REPOSITORY).stream(), Stream.of(words))
                        .toList());
    }

    /** Replaces PostgreSQL's files in one directory with those in another. */
    private static void copy(Path from, Path to) throws IOException {
        Directories.delete(to.resolve("postgres"));
        Command.run(0, Map.of(), List.of("cp", "-a", from.resolve("postgres").toString(), to.toString()));
    }

    private String serverCommand(String command, String file) throws IOException {
        List<String> words = new ArrayList<>(List.of("env", "-i", "PATH=" + postgres + ":" + System.getenv("PATH")));
        words.addAll(Jar.SERVER.command(Fleet.REPOSITORY));
        words.addAll(List.of(command, file, "--federation.data-dir=" + server.dataDirectory()));
        return Command.run(0, Map.of(), words);
    }

    /** Connects to the embedded PostgreSQL of the running server. */
    private void tool(String program, String... arguments) throws IOException {
        Path data = server.dataDirectory();
        Command.run(
                0,
                Map.of(
                        "PGHOST", "127.0.0.1",
                        "PGPORT",
                                Files.readAllLines(data.resolve("postgres/postmaster.pid"))
                                        .get(3),
                        "PGUSER", "federation",
                        "PGDATABASE", "postgres",
                        "PGPASSWORD",
                                Files.readString(data.resolve("postgres-password"))
                                        .strip()),
                Stream.concat(Stream.of(postgres.resolve(program).toString()), Stream.of(arguments))
                        .toList());
    }
}
