package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** Two servers on one PostgreSQL behind a load balancer, with an agent in each plane, and the ways to harm them. */
public final class Installation implements AutoCloseable {
    private static final String TOKEN = UUID.randomUUID().toString();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public final List<ServerProcess> servers = new ArrayList<>();
    public final Map<String, AgentProcess> agents = new LinkedHashMap<>();

    private final Path logs = Directories.emptied(Path.of("target/logs/faults"));
    private final Database database = new Database(Fleet.REPOSITORY, logs.resolve("postgres.log"));
    private final Balancer balancer;

    public Installation() throws IOException {
        for (String name : List.of("a", "b")) {
            ServerProcess server = new ServerProcess(Fleet.REPOSITORY, logs.resolve("server-" + name + ".log"))
                    .with("FEDERATION_ADMIN_TOKEN", TOKEN)
                    .with("FEDERATION_ENCRYPTION_KEY", Base64.getEncoder().encodeToString(new byte[32]))
                    .with("FEDERATION_LEASE_DURATION", "5s")
                    .with("FEDERATION_CLUSTERS_STALE_AFTER", "6s");
            database.settings().forEach(server::with);
            servers.add(server);
        }
        balancer = new Balancer(
                servers.stream().map(server -> server.url().getPort()).toList());
    }

    /** The servers start together, and so race to migrate the empty database and to take the lease. */
    public void start(List<KubeControlPlane> planes) throws IOException {
        database.start();
        servers.parallelStream().forEach(ServerProcess::start);
        for (KubeControlPlane plane : planes) {
            insist("PUT", "/clusters/" + plane.name(), "{}");
            String token = insist(
                            "POST", "/tokens", "{\"role\": \"agent\", \"cluster\": \"%s\"}".formatted(plane.name()))
                    .path("token")
                    .asString();
            AgentProcess agent = new AgentProcess(
                    Fleet.REPOSITORY,
                    balancer.url(),
                    token,
                    plane.kubeconfig(),
                    logs.resolve("agent-" + plane.name() + ".log"));
            agents.put(plane.name(), agent);
            agent.start();
        }
        awaitReady();
    }

    /** As a pipeline should: sends it again after a 503, a lost connection or no answer. Any other refusal fails. */
    public JsonNode insist(String method, String path, String body) {
        HttpResponse<String> reply = eventually()
                .atMost(Duration.ofMinutes(3))
                .until(
                        () -> send(balancer.url(), method, path, body),
                        sent -> sent.filter(answer -> answer.statusCode() != 503)
                                .isPresent())
                .orElseThrow();
        assertThat(reply.statusCode())
                .as("%s %s: %s", method, path, reply.body())
                .isBetween(200, 204);
        return Json.MAPPER.readTree(reply.body());
    }

    void awaitReady() {
        eventually()
                .untilAsserted(() -> assertThat(
                                insist("GET", "/clusters", "").path("items").findValuesAsString("state"))
                        .hasSize(agents.size())
                        .allMatch("Ready"::equals));
    }

    void killTheActiveServer() {
        ServerProcess active = active();
        active.kill();
        eventually().until(() -> isActive(other(active)));
        active.start();
    }

    void restartTheActiveServer() {
        ServerProcess active = active();
        active.stop();
        eventually().until(() -> isActive(other(active)));
        active.start();
    }

    public void freezeTheActiveServerPastItsLease() throws IOException {
        ServerProcess active = active();
        signal("STOP", active);
        try {
            eventually().until(() -> isActive(other(active)));
        } finally {
            signal("CONT", active);
        }
    }

    void killTheAgents() {
        agents.values().forEach(AgentProcess::kill);
        agents.values().forEach(AgentProcess::start);
    }

    public void killTheDatabase() throws IOException {
        database.kill();
        for (ServerProcess server : servers) {
            HttpResponse<String> reply = eventually()
                    .until(() -> send(server.url(), "PUT", "/clusters/new", "{}"), Optional::isPresent)
                    .orElseThrow();
            assertThat(reply.statusCode()).as(reply.body()).isEqualTo(503);
            assertThat(reply.headers().firstValue("Retry-After")).isPresent();
        }
        database.start();
    }

    /** Returns once the agents have noticed by themselves, and connected again. */
    public void swallowTraffic() {
        int port = active().managementPort();
        double before = metric(port, "federation_cluster_connections_total");
        balancer.swallow();
        eventually().until(() -> metric(active().managementPort(), "federation_cluster_connections_total") != before);
    }

    /** The sum of the series that start so. */
    public static double metric(int port, String prefix) {
        HttpRequest scrape = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/prometheus"))
                .build();
        return HTTP.sendAsync(scrape, HttpResponse.BodyHandlers.ofString())
                .join()
                .body()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    @Override
    public void close() throws IOException {
        agents.values().forEach(AgentProcess::kill);
        servers.forEach(ServerProcess::kill);
        servers.forEach(ServerProcess::close);
        balancer.close();
        database.close();
    }

    public ServerProcess active() {
        return eventually()
                .until(() -> servers.stream().filter(Installation::isActive).findFirst(), Optional::isPresent)
                .orElseThrow();
    }

    private ServerProcess other(ServerProcess server) {
        return servers.get(1 - servers.indexOf(server));
    }

    private static boolean isActive(ServerProcess server) {
        return metric(server.managementPort(), "federation_server_active") == 1;
    }

    private static void signal(String name, ServerProcess server) throws IOException {
        Command.run(0, Map.of(), List.of("sh", "-c", "kill -s " + name + " " + server.pid()));
    }

    private static Optional<HttpResponse<String>> send(URI server, String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server + "/api/v1" + path))
                .header("Authorization", "Bearer " + TOKEN)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .orTimeout(8, TimeUnit.SECONDS)
                .handle((reply, failure) -> Optional.ofNullable(reply))
                .join();
    }
}
