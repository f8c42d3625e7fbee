package dev.federation.server.feature.podlogs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.RunningServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.springframework.http.MediaType;
import org.springframework.test.web.reactive.server.WebTestClient;

/** Submits workloads and reads their logs over HTTP. */
record LogClient(RunningServer server) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    void put(String name, String manifest) {
        server.client(server.adminToken())
                .put()
                .uri(path(name))
                .bodyValue(manifest)
                .exchange()
                .expectStatus()
                .is2xxSuccessful();
    }

    void cancel(String name) {
        server.client(server.adminToken())
                .post()
                .uri(path(name + "/cancel"))
                .exchange()
                .expectStatus()
                .is2xxSuccessful();
    }

    String get(String route) {
        byte[] body = call(route)
                .exchange()
                .expectStatus()
                .isOk()
                .expectHeader()
                .contentTypeCompatibleWith(MediaType.TEXT_PLAIN)
                .expectHeader()
                .valueEquals("X-Content-Type-Options", "nosniff")
                .expectBody()
                .returnResult()
                .getResponseBody();
        return body == null ? "" : new String(body, StandardCharsets.UTF_8);
    }

    WebTestClient.RequestHeadersSpec<?> call(String route) {
        return server.client(server.adminToken()).get().uri(path(route));
    }

    /** Returns once the headers have arrived. The stream takes from the socket only what the test reads. */
    BufferedReader open(String route, String... headers) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server.url() + path(route)))
                .header("Authorization", "Bearer " + server.adminToken());
        HttpResponse<InputStream> response = HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofInputStream());
        assertThat(response.statusCode()).isEqualTo(200);
        return new BufferedReader(new InputStreamReader(response.body(), StandardCharsets.UTF_8));
    }

    static List<String> event(BufferedReader events) {
        return events.lines().takeWhile(line -> !line.isEmpty()).toList();
    }

    static String path(String route) {
        return "/api/v1/namespaces/ci/workloads/" + route;
    }
}
