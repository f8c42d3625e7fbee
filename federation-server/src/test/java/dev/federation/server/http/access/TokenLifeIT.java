package dev.federation.server.http.access;

import static dev.federation.server.support.Replies.expectProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.server.support.ProbeRoutes;
import dev.federation.server.support.RunningServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.test.web.reactive.server.WebTestClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class TokenLifeIT {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String ADMIN = "{\"role\": \"admin\"}";

    private final RunningServer server = ProbeRoutes.server();
    private final WebTestClient admin = server.client(server.adminToken());
    private final ProbeRoutes probes = server.bean(ProbeRoutes.class);

    @Test
    void aSecretIsShownOnceAndStoredNowhere() {
        JsonNode issued =
                server.issueToken("{\"role\": \"viewer\", \"namespaces\": [\"b\", \"a\"], \"expiresIn\": \"1h30m\"}");
        String secret = issued.path("token").asString();

        JsonNode read = get("/api/v1/tokens/" + id(issued));
        assertThat(read).isEqualTo(((ObjectNode) issued.deepCopy()).without("token"));
        assertThat(read.path("namespaces")).hasToString("[\"a\",\"b\"]");
        assertThat(Instant.parse(read.path("expiresAt").asString()))
                .isEqualTo(Instant.parse(read.path("createdAt").asString()).plus(Duration.ofMinutes(90)));
        assertThat(get("/api/v1/tokens").toString()).contains(id(issued)).doesNotContain(secret);
        assertThat(server.database()
                        .jdbc()
                        .sql("select token::text from token")
                        .query(String.class)
                        .list())
                .isNotEmpty()
                .noneMatch(row -> row.contains(secret));
    }

    @Test
    void pagesListEveryTokenOnce() {
        IntStream.range(0, 5).forEach(i -> server.issueToken(ADMIN));
        List<String> paged = new ArrayList<>();
        String next = "";
        do {
            JsonNode page = get("/api/v1/tokens?limit=2&continue=" + next);
            assertThat(page.path("items").size()).isBetween(1, 2);
            paged.addAll(page.findValuesAsString("id"));
            next = page.path("continue").asString("");
        } while (!next.isEmpty());
        assertThat(paged).isEqualTo(get("/api/v1/tokens").findValuesAsString("id"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"role": "root"}                                    | role: must be one of [admin, submitter
            {"role": "admin", "expires": "1h"}                  | expires: unknown field
            {"role": "admin", "expiresIn": "soon"}              | expiresIn: "soon" is not a duration
            {"role": "admin", "expiresIn": "0s"}                | expiresIn: must be more than zero
            {"role": "admin", "namespaces": ["ci"]}             | namespaces: does not apply
            {"role": "submitter"}                               | namespaces: is required
            {"role": "approver", "namespaces": []}              | namespaces: is required
            {"role": "viewer", "namespaces": "ci"}              | namespaces: must be a list
            {"role": "viewer", "namespaces": ["ci", "Not_One"]} | namespaces[1]:
            {"role": "viewer", "namespaces": ["ci", "*"]}       | namespaces[1]:
            {"role": "extender", "cluster": "known-east"}       | cluster: applies only to the role agent
            {"role": "agent"}                                   | cluster: is required
            {"role": "agent", "cluster": "nowhere"}             | "nowhere" is not registered
            """)
    void aWrongRequestNamesItsFieldAndIssuesNothing(String body, String detail) {
        JsonNode before = get("/api/v1/tokens");
        expectProblem(admin.post().uri("/api/v1/tokens").bodyValue(body).exchange(), 422, detail);
        assertThat(get("/api/v1/tokens")).isEqualTo(before);
    }

    @Test
    void aTokenCanRevokeItselfAndStopsWorkingAtOnce() {
        JsonNode token = server.issueToken(ADMIN);
        String path = "/api/v1/tokens/" + id(token);
        client(token).delete().uri(path).exchange().expectStatus().isNoContent();
        expectProblem(client(token).get().uri("/api/v1/tokens").exchange(), 401, "revoked");
        expectProblem(admin.delete().uri(path).exchange(), 404, "there is no token");
    }

    @ParameterizedTest
    @CsvSource({
        "/probe/poll, 401, revoked",
        "/probe/silent-events, 401, revoked",
        "/probe/events, 200, data:",
        "/probe/text, 200, first line"
    })
    void revokingEndsThatTokensOpenReadsAndNoOthers(String path, int status, String text) {
        JsonNode revoked = server.issueToken(ADMIN);
        JsonNode other = server.issueToken(ADMIN);
        CompletableFuture<HttpResponse<String>> ending = open(revoked, path, status == 200);
        CompletableFuture<HttpResponse<String>> staying = open(other, path, status == 200);
        await().until(() -> probes.open() == 2);

        revoke(revoked);

        HttpResponse<String> reply = assertThat(ending).succeedsWithin(PATIENCE).actual();
        assertThat(reply.statusCode()).isEqualTo(status);
        assertThat(reply.body()).contains(text);
        await().until(() -> probes.open() == 1);
        assertThat(staying).isNotDone();
        revoke(other);
        await().until(() -> probes.open() == 0);
    }

    @Test
    void expiryEndsALongPollAndThenTheToken() {
        JsonNode token = server.issueToken("{\"role\": \"admin\", \"expiresIn\": \"1s\"}");
        expectProblem(client(token).get().uri("/probe/poll").exchange(), 401, "expired");
        await().untilAsserted(() ->
                expectProblem(client(token).get().uri("/api/v1/tokens").exchange(), 401, "expired at"));
    }

    @Test
    void theLongestLifetimeStillWorks() {
        JsonNode token = server.issueToken("{\"role\": \"admin\", \"expiresIn\": \"2562047h\"}");
        client(token).get().uri("/api/v1/tokens").exchange().expectStatus().isOk();
    }

    @Test
    void revokingAClustersAgentsEndsAllOfItsTokensAndNoOthers() {
        TokenService tokens = server.bean(TokenService.class);
        List<Caller> callers = Stream.of("known-a", "known-a", "known-b")
                .map(cluster -> server.issueToken("{\"role\": \"agent\", \"cluster\": \"" + cluster + "\"}"))
                .map(token -> tokens.caller(token.path("token").asString()).block(PATIENCE))
                .toList();
        List<CompletableFuture<Void>> ends =
                callers.stream().map(caller -> tokens.ended(caller).toFuture()).toList();

        tokens.revokeAgents("known-a");

        assertThat(ends).extracting(CompletableFuture::isDone).containsExactly(true, true, false);
        assertThat(tokens.ended(callers.get(0)).toFuture())
                .as("asked afterwards")
                .isCompleted();
        assertThat(get("/api/v1/tokens").findValuesAsString("cluster"))
                .contains("known-b")
                .doesNotContain("known-a");
    }

    private CompletableFuture<HttpResponse<String>> open(JsonNode token, String path, boolean awaitHeaders) {
        CompletableFuture<Void> headers = new CompletableFuture<>();
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.url() + path))
                .header("Authorization", "Bearer " + token.path("token").asString())
                .build();
        CompletableFuture<HttpResponse<String>> reply = HttpClient.newHttpClient()
                .sendAsync(request, info -> {
                    headers.complete(null);
                    return HttpResponse.BodySubscribers.ofString(StandardCharsets.UTF_8);
                });
        if (awaitHeaders) {
            assertThat(headers).succeedsWithin(PATIENCE);
        }
        return reply;
    }

    private void revoke(JsonNode token) {
        admin.delete()
                .uri("/api/v1/tokens/" + id(token))
                .exchange()
                .expectStatus()
                .isNoContent();
    }

    private WebTestClient client(JsonNode token) {
        return server.client(token.path("token").asString());
    }

    private JsonNode get(String path) {
        return admin.get()
                .uri(path)
                .exchange()
                .expectStatus()
                .isOk()
                .expectBody(JsonNode.class)
                .returnResult()
                .getResponseBody();
    }

    private static String id(JsonNode token) {
        return token.path("id").asString();
    }
}
