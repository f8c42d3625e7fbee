package dev.federation.server.support;

import static org.assertj.core.api.Assertions.assertThat;

import org.springframework.http.MediaType;
import org.springframework.test.web.reactive.server.WebTestClient;
import tools.jackson.databind.JsonNode;

/** Assertions on the API's replies. */
public final class Replies {
    private Replies() {}

    /** Checks that the reply is a problem with this status, whose detail has each of the texts. */
    public static JsonNode expectProblem(WebTestClient.ResponseSpec reply, int status, String... inDetail) {
        JsonNode problem = reply.expectStatus()
                .isEqualTo(status)
                .expectHeader()
                .contentType(MediaType.APPLICATION_PROBLEM_JSON)
                .expectBody(JsonNode.class)
                .returnResult()
                .getResponseBody();
        assertThat(problem.path("status").asInt()).isEqualTo(status);
        assertThat(problem.path("detail").asString()).isNotBlank();
        for (String text : inDetail) {
            assertThat(problem.path("detail").asString()).contains(text);
        }
        return problem;
    }
}
