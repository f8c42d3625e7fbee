package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.agent.kube.KubeApi;
import dev.federation.lab.process.Jar;
import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The packaged server with default settings, seen as its operator sees it: by its probes, its log and its API. */
final class ProbedServer implements AutoCloseable {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final String ADMIN_TOKEN = UUID.randomUUID().toString().replace("-", "");

    final Api admin = new Api(URI.create("http://127.0.0.1:" + Ports.free()), ADMIN_TOKEN);

    private final int managementPort = Ports.free();
    private final Path log;
    private final Program program;

    private ProbedServer(List<String> launcher, Map<String, String> database, Path log) {
        this.log = log;
        List<String> command = new ArrayList<>(launcher);
        command.addAll(Jar.SERVER.command(Fleet.REPOSITORY.toAbsolutePath()));
        program = new Program("server", command, log, Program.Orphaned.TERM);
        program.environment().keySet().removeIf(name -> name.matches("(?i)(FEDERATION|SPRING|SERVER|MANAGEMENT).*"));
        program.environment().putAll(database);
        program.environment()
                .putAll(Map.of(
                        "SERVER_ADDRESS", "127.0.0.1",
                        "SERVER_PORT", Integer.toString(admin.server().getPort()),
                        "MANAGEMENT_SERVER_PORT", Integer.toString(managementPort),
                        "FEDERATION_ADMIN_TOKEN", ADMIN_TOKEN,
                        "FEDERATION_ENCRYPTION_KEY", Base64.getEncoder().encodeToString(ADMIN_TOKEN.getBytes())));
        program.start();
    }

    /** Starts it on a {@link PostgresServer}, and does not wait. The hosts are as in a JDBC URL. */
    static ProbedServer on(String hosts, Path log) {
        return new ProbedServer(
                List.of(),
                Map.of(
                        "SPRING_DATASOURCE_URL", "jdbc:postgresql://" + hosts + "/postgres",
                        "SPRING_DATASOURCE_USERNAME", PostgresServer.USER,
                        "SPRING_DATASOURCE_PASSWORD", PostgresServer.PASSWORD),
                log);
    }

    /** Starts it with its embedded database, and does not wait. */
    static ProbedServer embedded(List<String> launcher, Path dataDirectory, Path log) {
        return new ProbedServer(launcher, Map.of("FEDERATION_DATA_DIR", dataDirectory.toString()), log);
    }

    void awaitReady() {
        program.awaitReady(() -> probe("readiness") == 200);
    }

    /** Until it is alive and unready, and answers a request with a 503 that has this cause. */
    void awaitUnready(String cause) {
        Fleet.eventually().ignoreExceptions().untilAsserted(() -> {
            assertThat(probe("readiness")).isEqualTo(503);
            assertThat(admin.put("/clusters/refused", "{}")
                            .expect(503)
                            .path("detail")
                            .asString())
                    .contains(cause);
        });
        assertThat(probe("liveness")).isEqualTo(200);
    }

    /** Registers the member, and returns its agent once it is ready. The agent dials that address. */
    Agent join(String name, KubeApi kubeApi, URI address) {
        admin.put("/clusters/" + name, "{}").expect(201);
        String token = admin.issueToken("{\"role\": \"agent\", \"cluster\": \"%s\"}".formatted(name));
        Agent agent = new Agent(AgentSettings.of(address, token), kubeApi);
        agent.start();
        Fleet.eventually()
                .until(() -> admin.get("/clusters/" + name).body().path("state").asString(), "Ready"::equals);
        return agent;
    }

    /** Submits a Job, again while the server is away, and waits for it to succeed. */
    void runJob(String name) {
        String path = "/namespaces/ci/workloads/" + name;
        Fleet.eventually()
                .ignoreExceptions()
                .until(() -> admin.put(path, Manifests.job(name, "100m")).status() / 100 == 2);
        Fleet.eventually()
                .ignoreExceptions()
                .until(() -> admin.get(path + "/wait?timeout=5s").status() == 200);
    }

    List<String> log() {
        return contentOf(log.toFile()).lines().toList();
    }

    /** The lines of its log that are warnings or errors. */
    List<String> complaints() {
        return log().stream()
                .filter(line -> line.matches(".*\\b(WARN|ERROR)\\b.*"))
                .toList();
    }

    void stop() {
        program.stop();
    }

    @Override
    public void close() {
        stop();
    }

    private int probe(String kind) {
        URI url = URI.create("http://127.0.0.1:" + managementPort + "/actuator/health/" + kind);
        return HTTP.sendAsync(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.discarding())
                .handle((reply, failure) -> failure == null ? reply.statusCode() : 0)
                .join();
    }
}
