package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.ServerProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import tools.jackson.databind.JsonNode;

/** The packaged server, which knows the cluster only through the packaged agent. */
final class OurScheduler implements AutoCloseable {
    private static final Path REPOSITORY = Path.of("..").toAbsolutePath().normalize();
    private static final String CLUSTER = "/clusters/member";

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Path logs;
    private final ServerProcess server;
    private AgentProcess agent;

    OurScheduler(Path logs) {
        this.logs = logs;
        server = new ServerProcess(REPOSITORY, logs.resolve("server.log"));
    }

    /** Returns once the server has the agent's first snapshot. */
    void join(KubeControlPlane plane) {
        server.start();
        body(send("PUT", CLUSTER, object()));
        String token = body(send("POST", "/tokens", object("role", "agent", "cluster", "member")))
                .path("token")
                .asString();
        agent = new AgentProcess(REPOSITORY, server.url(), token, plane.kubeconfig(), logs.resolve("agent.log"))
                .with("FEDERATION_POD_SECURITY", "privileged");
        agent.start();
        agent.awaitJoined(
                () -> body(send("GET", CLUSTER, null)).path("state").asString().equals("Ready"));
    }

    Answer explain(JsonNode pod) {
        String namespace = pod.at("/metadata/namespace").asString();
        HttpResponse<String> reply = send("POST", "/namespaces/" + namespace + "/explain?nodes=true", pod);
        if (reply.statusCode() == 422) {
            return Answer.refused(reply.body());
        }
        JsonNode verdict = body(reply).at("/clusters/0");
        return new Answer(
                verdict.required("fits").asBoolean(),
                verdict.required("feasibleNodes")
                        .valueStream()
                        .map(JsonNode::asString)
                        .sorted()
                        .toList(),
                verdict.toString());
    }

    @Override
    public void close() {
        if (agent != null) {
            agent.close();
        }
        server.close();
    }

    private HttpResponse<String> send(String method, String path, JsonNode body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.url() + "/api/v1" + path))
                .header("Authorization", "Bearer " + server.adminToken())
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body == null ? "" : body.toString()))
                .timeout(Duration.ofMinutes(2))
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    private static JsonNode body(HttpResponse<String> reply) {
        assertThat(reply.statusCode()).as("the status of %s", reply.body()).isBetween(200, 299);
        return Json.MAPPER.readTree(reply.body());
    }
}
