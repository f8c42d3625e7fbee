package dev.federation.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.RunningServer;
import dev.federation.server.support.ServerProcess;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.test.web.reactive.server.WebTestClient;
import tools.jackson.databind.JsonNode;

class PackagedServerIT {
    private static final String SECRET = "s3cret-value-of-some-length";
    private static final String TOKEN = "federation.admin-token=" + SECRET;
    private static final String KEY = "federation.encryption-key=" + RunningServer.ENCRYPTION_KEY;

    @TempDir
    Path dataDir;

    @Test
    void keepsItsDataThroughAKillAndLeavesNoPostgresAfterAStop() throws IOException {
        String token;
        ProcessHandle orphan;
        try (ServerProcess first = new ServerProcess(dataDir, List.of())) {
            String url = first.awaitUrl();
            for (String name : List.of("admin-token", "encryption-key")) {
                Path file = dataDir.toRealPath().resolve(name);
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .isEqualTo("rw-------");
                assertThat(first.output())
                        .contains(file.toString())
                        .doesNotContain(Files.readString(file).strip());
            }
            token = issueToken(
                    url, Files.readString(dataDir.resolve("admin-token")).strip());
            assertRefused(dataDir, "is in use by another server", List.of());
            orphan = postmaster();
            first.kill();
        }
        assertThat(orphan.isAlive()).isTrue();

        try (ServerProcess second = new ServerProcess(dataDir, List.of())) {
            assertThat(issueToken(second.awaitUrl(), token)).isNotEqualTo(token);
            assertThat(postmaster().pid()).isNotEqualTo(orphan.pid());
            second.stop();
            assertThat(second.output()).doesNotContain("ERROR", "Exception", token);
        }
        assertThat(dataDir.resolve("postgres/postmaster.pid")).doesNotExist();

        assertRefused(
                dataDir, "federation.encryption-key is not the key that this database was made with", List.of(KEY));
        assertThat(dataDir.resolve("postgres/postmaster.pid")).doesNotExist();
    }

    @Test
    void aPortInUseStopsTheStart() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            int port = taken.getLocalPort();
            assertRefused(dataDir, "port " + port + " is in use", on(TestDatabase.fresh(), "server.port=" + port));
        }
    }

    @Test
    void aPortThatIsNoNumberStopsTheStart() throws IOException {
        assertRefused(dataDir, "server.port must be a port number", List.of("server.port=http"));
    }

    @Test
    void aBadDurationStopsTheStart() throws IOException {
        assertRefused(
                dataDir, "federation.retention must be a positive duration", List.of("federation.retention=soon"));
    }

    @Test
    void anUnreachableDatabaseStopsTheStart() throws IOException {
        TestDatabase database = TestDatabase.fresh();
        database.goAway();
        assertRefused(dataDir, "cannot connect to the database", on(database));
    }

    @Test
    void aPasswordInAMalformedUrlIsNotRepeated() throws IOException {
        String url = "spring.datasource.url=jdbc:postgresql://user:" + SECRET + "@127.0.0.1/federation";
        assertRefused(dataDir, "spring.datasource.url must look like", List.of(url, TOKEN, KEY));
    }

    private static List<String> on(TestDatabase database, String... more) {
        List<String> properties = new ArrayList<>(database.properties());
        properties.addAll(List.of(TOKEN, KEY));
        properties.addAll(List.of(more));
        return properties;
    }

    private static void assertRefused(Path dataDir, String cause, List<String> properties) throws IOException {
        try (ServerProcess server = new ServerProcess(dataDir, properties)) {
            assertThat(server.awaitExit()).isEqualTo(1);
            assertThat(server.output()).doesNotContain(SECRET, RunningServer.ENCRYPTION_KEY);
            // Newer JDKs print warnings of their own about libraries.
            assertThat(server.output().lines().filter(line -> !line.matches(".* INFO .*|WARNING: .*|")))
                    .singleElement()
                    .asString()
                    .startsWith("federation-server cannot start: ")
                    .contains(cause);
        }
    }

    private ProcessHandle postmaster() throws IOException {
        String pid =
                Files.readAllLines(dataDir.resolve("postgres/postmaster.pid")).get(0);
        return ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
    }

    private static String issueToken(String url, String adminToken) {
        return WebTestClient.bindToServer()
                .responseTimeout(Duration.ofMinutes(1))
                .build()
                .post()
                .uri(url + "/api/v1/tokens")
                .headers(headers -> headers.setBearerAuth(adminToken))
                .bodyValue("{\"role\": \"admin\"}")
                .exchange()
                .expectStatus()
                .isCreated()
                .expectBody(JsonNode.class)
                .returnResult()
                .getResponseBody()
                .path("token")
                .asString();
    }
}
