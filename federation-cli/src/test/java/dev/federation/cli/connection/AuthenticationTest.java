package dev.federation.cli.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.cli.ScriptedServerTestBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuthenticationTest extends ScriptedServerTestBase {
    @TempDir
    Path directory;

    @Test
    void aStreamThatEndsWithItsTokenGoesOnQuietlyWithTheFilesNextOne() throws IOException {
        Path file = Files.writeString(directory.resolve("token"), "key\n");
        environment.putAll(Map.of("FEDERATION_TOKEN", "", "FEDERATION_TOKEN_FILE", file.toString()));
        CompletableFuture<Integer> exit = CompletableFuture.supplyAsync(() -> fedctl("logs", "build", "-f"));
        await().until(() -> server.requests.size() == 1);

        Files.writeString(file, "key-2\n");
        server.stream(200, "id:1\ndata:one\n\n").stream(200, "data:two\n\n" + END);

        assertThat(exit.join()).isZero();
        assertThat(out()).isEqualTo("one\ntwo\n");
        assertThat(err.toString()).isEmpty();
        assertThat(server.tokens).containsExactly("Bearer key", "Bearer key-2");
        assertThat(server.requests.get(1)).endsWith("after 1");
    }

    @Test
    void aRequestWhoseTokenExpiredIsSentAgainOnlyWithANewOne() throws IOException {
        Path file = Files.writeString(directory.resolve("token"), "key");
        environment.putAll(Map.of("FEDERATION_TOKEN", "", "FEDERATION_TOKEN_FILE", file.toString()));
        CompletableFuture<Integer> exit = CompletableFuture.supplyAsync(() -> fedctl("get", "clusters"));
        await().until(() -> server.requests.size() == 1);

        Files.writeString(file, "key-2");
        server.reply(401, "{}").reply(200, "{\"items\": []}");

        assertThat(exit.join()).isZero();
        server.reply(401, "{\"detail\": \"the token expired\"}");
        assertThat(fedctl("get", "clusters")).isEqualTo(1);
        assertThat(server.tokens).containsExactly("Bearer key", "Bearer key-2", "Bearer key-2");
        assertThat(err.toString()).contains("the token expired");
    }

    @Test
    void whatStandsInTheWayOfATokenIsNamed() {
        environment.put("FEDERATION_GITHUB_AUDIENCE", "https://federation.test");
        expectError("set only one of FEDERATION_TOKEN and FEDERATION_GITHUB_AUDIENCE");

        environment.remove("FEDERATION_TOKEN");
        expectError("id-token: write");

        environment.put("ACTIONS_ID_TOKEN_REQUEST_URL", environment.get("FEDERATION_URL") + "id?api-version=2");
        environment.put("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "key");
        server.reply(404, "{}").reply(200, "{\"value\": \"not-a-jwt\"}");
        expectError("GitHub Actions gave no ID token: it answered 404");
        expectError("its reply holds no JWT");
        assertThat(server.requests).containsOnly("GET /id?api-version=2&audience=https%3A%2F%2Ffederation.test");

        environment.putAll(Map.of("FEDERATION_GITHUB_AUDIENCE", "", "FEDERATION_TOKEN_FILE", "absent"));
        expectError("the token file absent is missing");
    }

    @Test
    void theAuditTrailIsOfAllNamespacesUnlessOneIsNamedAndStopsAtTheLimit() {
        String page = """
                {"continue": "more", "items": [{"time": "2026-01-02T03:04:05.678Z", "subject": "oidc sso ann\\u001b",
                 "method": "PUT", "path": "/api/v1/clusters/a", "name": "a", "outcome": "Refused", "status": 403}]}""";
        server.reply(200, page).reply(200, page);

        assertThat(fedctl("get", "audit", "--limit", "1")).isZero();
        assertThat(out().replaceAll(" +", " ")).isEqualTo("""
                TIME OUTCOME STATUS METHOD PATH NAME SUBJECT
                2026-01-02T03:04:05Z Refused 403 PUT /clusters/a a oidc sso ann
                """);
        assertThat(fedctl("-n", "ci", "get", "audit", "a", "--limit=1", "--outcome=refused", "--subject=a b"))
                .isZero();
        assertThat(server.requests)
                .containsExactly(
                        "GET /api/v1/audit?limit=1",
                        "GET /api/v1/audit?subject=a%20b&namespace=ci&name=a&outcome=Refused&limit=1");
        assertThat(fedctl("get", "tokens", "--since", "1h")).isEqualTo(2);
    }

    private void expectError(String words) {
        assertThat(fedctl("get", "clusters")).isEqualTo(1);
        assertThat(err.toString().lines().toList()).last().asString().contains(words);
    }
}
