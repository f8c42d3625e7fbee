package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** The REST API as a script sees it: status codes and JSON, with none of the server's own types. */
public record Api(URI server, String token) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public record Reply(int status, JsonNode body) {
        public JsonNode expect(int expected) {
            assertThat(status).as("the status of %s", body).isEqualTo(expected);
            return body;
        }
    }

    Reply get(String path) {
        return send("GET", path, "").join();
    }

    public Reply put(String path, String body) {
        return send("PUT", path, body).join();
    }

    Reply post(String path, String body) {
        return send("POST", path, body).join();
    }

    Reply delete(String path) {
        return send("DELETE", path, "").join();
    }

    String text(String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server + "/api/v1" + path))
                .header("Authorization", "Bearer " + token)
                .build();
        HttpResponse<String> reply = HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .orTimeout(1, TimeUnit.MINUTES)
                .join();
        assertThat(reply.statusCode()).as("the status of %s", reply.body()).isEqualTo(200);
        return reply.body();
    }

    public String issueToken(String request) {
        return post("/tokens", request).expect(201).path("token").asString();
    }

    CompletableFuture<Reply> send(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server + "/api/v1" + path))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", body.startsWith("{") ? "application/json" : "application/yaml")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .timeout(Duration.ofMinutes(2))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .thenApply(reply -> new Reply(reply.statusCode(), Json.MAPPER.readTree(reply.body())));
    }
}
