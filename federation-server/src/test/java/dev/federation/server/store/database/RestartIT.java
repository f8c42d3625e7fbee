package dev.federation.server.store.database;

import static dev.federation.server.support.Replies.expectProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.server.store.encryption.ManifestCipher;
import dev.federation.server.support.ProbeRoutes;
import dev.federation.server.support.RunningServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RestartIT {
    @Test
    void theIdentityAndTheKeysOutliveARestartThatAnOpenStreamDoesNotHoldUp() {
        try (RunningServer server = RunningServer.start("spring.profiles.active=probe")) {
            byte[] manifest = "kind: Secret".getBytes(StandardCharsets.UTF_8);
            FederationId id = server.bean(FederationId.class);
            byte[] sealed = server.bean(ManifestCipher.class).encrypt(manifest, "ci/build");
            String digest = server.bean(ManifestCipher.class).digest(manifest);
            HttpRequest poll = HttpRequest.newBuilder(URI.create(server.url() + "/probe/poll"))
                    .header("Authorization", "Bearer " + server.adminToken())
                    .build();
            CompletableFuture<?> polling =
                    HttpClient.newHttpClient().sendAsync(poll, HttpResponse.BodyHandlers.discarding());
            await().until(() -> server.bean(ProbeRoutes.class).open() == 1);

            server.restart();

            await().until(polling::isDone);
            assertThat(server.bean(FederationId.class)).isEqualTo(id);
            assertThat(server.bean(ManifestCipher.class).decrypt(sealed, "ci/build"))
                    .isEqualTo(manifest);
            assertThat(server.bean(ManifestCipher.class).digest(manifest)).isEqualTo(digest);
            assertThat(ProbeRoutes.server().bean(FederationId.class)).isNotEqualTo(id);
            assertThat(ProbeRoutes.server().bean(ManifestCipher.class).digest(manifest))
                    .isNotEqualTo(digest);
        }
    }

    @Test
    void whileTheDatabaseIsAwayRequestsGet503AndAfterwardsSucceed() {
        RunningServer server = ProbeRoutes.server();
        String notYetCached =
                server.issueToken("{\"role\": \"admin\"}").path("token").asString();
        server.database().goAway();
        try {
            for (String token : List.of(server.adminToken(), notYetCached)) {
                expectProblem(
                        server.client(token)
                                .get()
                                .uri("/api/v1/tokens")
                                .exchange()
                                .expectHeader()
                                .exists("Retry-After"),
                        503,
                        "database");
            }
        } finally {
            server.database().comeBack();
        }
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> server.client(notYetCached)
                        .get()
                        .uri("/api/v1/tokens")
                        .exchange()
                        .expectStatus()
                        .isOk());
    }
}
