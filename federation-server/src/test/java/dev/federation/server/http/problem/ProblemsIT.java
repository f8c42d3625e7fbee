package dev.federation.server.http.problem;

import static dev.federation.server.support.Replies.expectProblem;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.manifest.BundleReader;
import dev.federation.server.support.ProbeRoutes;
import dev.federation.server.support.RunningServer;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.test.web.reactive.server.WebTestClient;
import tools.jackson.databind.JsonNode;

class ProblemsIT {
    private final RunningServer server = ProbeRoutes.server();
    private final WebTestClient admin = server.client(server.adminToken());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET | /api/v1/nothing            | 404 | there is no route /api/v1/nothing
            PUT | /api/v1/tokens             | 405 | takes GET, POST, not PUT
            GET | /api/v1/tokens?limit=many  | 400 | limit must be a whole number
            GET | /api/v1/tokens?limit=0     | 422 | limit must be at least 1
            GET | /api/v1/tokens?continue=x  | 400 | continue must be
            GET | /api/v1/tokens?limt=1      | 422 | "limt"; the known ones are limit, continue
            GET | /api/v1/tokens;a=b         | 400 | not allowed
            GET | /probe/conflict            | 409 | it is busy
            """)
    void everyErrorIsAProblemWhateverTheCallerAccepts(String method, String path, int status, String detail) {
        for (String accept : List.of("*/*", "text/html", "text/event-stream", "application/json")) {
            expectProblem(
                    admin.method(HttpMethod.valueOf(method))
                            .uri(path)
                            .header("Accept", accept)
                            .exchange(),
                    status,
                    detail);
        }
    }

    @Test
    void anUnsatisfiableAcceptHeaderIsAProblemToo() {
        expectProblem(
                admin.get().uri("/api/v1/tokens").accept(MediaType.IMAGE_PNG).exchange(), 406, "application/json");
    }

    @Test
    void aProblemCarriesItsExtensionMembers() {
        JsonNode problem = expectProblem(admin.get().uri("/probe/conflict").exchange(), 409);
        assertThat(problem.path("revision").asInt()).isEqualTo(3);
        assertThat(problem.path("instance").asString()).isEqualTo("/probe/conflict");
    }

    @Test
    void aRefusedManifestGetsTheStatusOfItsKind() {
        Map.of(400, "a: [", 422, "kind: Pod", 413, "#".repeat(BundleReader.MAX_BYTES + 1))
                .forEach((status, body) -> expectProblem(
                        admin.put().uri("/probe/bundle").bodyValue(body).exchange(), status));
    }

    @Test
    void aBugShowsNoInternals() {
        assertThat(expectProblem(admin.get().uri("/probe/bug").exchange(), 500, "its log has the cause")
                        .toString())
                .doesNotContain("internal detail", "IllegalState");
    }

    /** Over a socket, because Java's clients refuse to send such a URL and curl does not. */
    @ParameterizedTest
    @ValueSource(strings = {"%", ">1", "{a}"})
    void anUnescapedCharacterInTheUrlIsNamed(String text) throws IOException {
        URI url = URI.create(server.url());
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.getOutputStream()
                    .write(("GET /api/v1/tokens?limit=5" + text + " HTTP/1.0\r\n\r\n")
                            .getBytes(StandardCharsets.UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .contains("400 Bad Request", "application/problem+json", "malformed at \\\"" + text);
        }
    }
}
