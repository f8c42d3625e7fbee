package dev.federation.server.http.web;

import static dev.federation.server.support.Replies.expectProblem;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.ProbeRoutes;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.test.web.reactive.server.WebTestClient;
import reactor.core.publisher.Flux;

class BodiesIT {
    private final WebTestClient admin =
            ProbeRoutes.server().client(ProbeRoutes.server().adminToken());

    @ParameterizedTest
    @ValueSource(strings = {"application/x-www-form-urlencoded", "application/yaml", "multipart/form-data"})
    void aBodyArrivesUntouchedUnderAnyContentType(String type) {
        byte[] body = "a=b+c&d=100%\r\n".getBytes(StandardCharsets.UTF_8);
        admin.put()
                .uri("/probe/echo")
                .header("Content-Type", type)
                .bodyValue(body)
                .exchange()
                .expectBody(byte[].class)
                .isEqualTo(body);
    }

    @Test
    void theLimitFitsAndOneByteMoreDoesNotWhetherOrNotTheLengthIsDeclared() {
        byte[] mebibyte = new byte[1 << 20];
        admin.put()
                .uri("/probe/echo")
                .bodyValue(mebibyte)
                .exchange()
                .expectBody(byte[].class)
                .isEqualTo(mebibyte);
        expectProblem(
                admin.put()
                        .uri("/probe/echo")
                        .bodyValue(new byte[mebibyte.length + 1])
                        .exchange(),
                413,
                "1 MiB");
        expectProblem(
                admin.put()
                        .uri("/probe/echo")
                        .body(Flux.just(mebibyte, new byte[1]), byte[].class)
                        .exchange(),
                413,
                "1 MiB");
    }

    @Test
    void unreadableJsonIsRefusedWithItsPlaceButNotItsText() {
        assertThat(expectProblem(post("{\n  \"role\": hunter2\n}"), 400, "line 2, column")
                        .toString())
                .doesNotContain("hunter2");
        expectProblem(post("{} {}"), 400, "line 1, column");
        expectProblem(post("[]"), 400, "must be a JSON object");
        expectProblem(post("[".repeat(2000)), 400, "nested too deeply");
        expectProblem(post(" ".repeat(256 * 1024 + 1)), 413, "256 KiB");
    }

    @Test
    void anEmptyBodyIsAnEmptyObject() {
        expectProblem(admin.post().uri("/api/v1/tokens").exchange(), 422, "role: is required");
    }

    private WebTestClient.ResponseSpec post(String body) {
        return admin.post().uri("/api/v1/tokens").bodyValue(body).exchange();
    }
}
