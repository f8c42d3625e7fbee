package dev.federation.server.runtime.lease;

import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.Delegation;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import dev.federation.server.support.Yaml;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** The lease lasts an hour here, so nothing happens because it ran out, and a deposed server does not notice. */
@Timeout(180)
class StandbyIT {
    private static final String LONG_LEASE = "federation.lease.duration=1h";
    private static final String WORKLOADS = "/namespaces/ci/workloads/";

    private final TestDatabase database = TestDatabase.fresh();

    @Test
    void aStandbyForwardsEverythingAndTakesOverWhenTheActiveServerShutsDown() {
        try (RunningServer first = RunningServer.start(database, LONG_LEASE);
                RunningServer second = RunningServer.start(database, LONG_LEASE)) {
            Curl api = new Curl(second);
            String token = SocketAgent.tokenFor(second, "east");
            Delegation ordered;
            try (SocketAgent agent = new SocketAgent(second, token).hello().sync(4)) {
                assertThat(api.put(WORKLOADS + "p", pod("p", 4)).status()).isEqualTo(201);
                ordered = agent.nextRun();
                try (Stream<String> watch = api.lines("/workloads?watch=true", null)) {
                    assertThat(watch.anyMatch(line -> line.contains("Placed"))).isTrue();
                }
                assertThat(isActive(second)).isFalse();
                assertThat(new Curl(first).get("/clusters/east").text("/state")).isEqualTo("Ready");

                first.close();

                assertThat(agent.refusal()).containsAnyOf("shutting down", "no longer the active one");
            }
            awaitActive(second);
            try (SocketAgent agent = new SocketAgent(second, token).hello().sync(4)) {
                assertThat(agent.nextRun()).isEqualTo(ordered);
                assertThat(api.put(WORKLOADS + "q", pod("q", 1)).text("/reason"))
                        .as("with p's room still held")
                        .isEqualTo("Unschedulable");
            }
        }
    }

    @Test
    void aDeposedServerCommitsNothingEvenFromTheMiddleOfATransactionAndLaterForgetsRevokedTokens() {
        try (RunningServer first = RunningServer.start(database, LONG_LEASE);
                RunningServer second = RunningServer.start(database, LONG_LEASE)) {
            JsonNode issued = first.issueToken("{\"role\": \"admin\"}");
            Curl soonRevoked = new Curl(first, issued.path("token").asString());
            assertThat(soonRevoked.get("/clusters").status()).isEqualTo(200);
            CompletableFuture<Void> frozen = new CompletableFuture<>();
            CompletableFuture<Void> thawed = new CompletableFuture<>();
            CompletableFuture<Void> write = CompletableFuture.runAsync(
                    () -> first.bean(WriteFence.class).run(() -> {
                        first.bean(JdbcClient.class)
                                .sql("insert into cluster values ('east', '{}', '[]', true, 1)")
                                .update();
                        frozen.complete(null);
                        thawed.join();
                    }),
                    task -> new Thread(task).start());
            frozen.join();

            database.jdbc().sql("update lease set expires_at = now()").update();
            awaitActive(second);

            assertThat(new Curl(second).put("/clusters/east", "{}").status())
                    .as("not held up by the frozen one's row")
                    .isEqualTo(201);
            thawed.complete(null);
            assertThatThrownBy(write::join).hasStackTraceContaining("terminating connection");
            assertThat(isActive(first)).as("as far as it knows").isTrue();
            assertThat(new Curl(first).post("/tokens", "{\"role\": \"admin\"}").status())
                    .isEqualTo(503);
            assertThat(new Curl(first).put(WORKLOADS + "p", pod("p", 1)).status())
                    .isEqualTo(503);
            assertThat(database.jdbc()
                            .sql("select (select count(*) from workload) + (select count(*) from token)"
                                    + " + (select count(*) from cluster where cordoned)")
                            .query(Integer.class)
                            .single())
                    .isEqualTo(1);

            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() ->
                            new Curl(first).put(WORKLOADS + "p", pod("p", 1)).status() == 201);
            assertThat(new Curl(second)
                            .delete("/tokens/" + issued.path("id").asString())
                            .status())
                    .isEqualTo(204);
            second.close();
            awaitActive(first);
            assertThat(soonRevoked.get("/clusters").status()).isEqualTo(401);
        }
    }

    @Test
    void aStandbyAnswers503WhileTheHolderCannotBeReachedAndDoesNotLeadWithAnOutdatedKeyOrSchema() throws IOException {
        try (RunningServer server = RunningServer.start(database, "federation.lease.duration=1s")) {
            int closedPort;
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                closedPort = socket.getLocalPort();
            }
            database.jdbc()
                    .sql("update lease set holder = gen_random_uuid(), port = ?, expires_at = 'infinity'")
                    .param(closedPort)
                    .update();
            await().until(() -> server.bean(Lease.class).leadership() instanceof Leadership.OtherServer);

            server.client(server.adminToken())
                    .get()
                    .uri("/api/v1/clusters")
                    .exchange()
                    .expectStatus()
                    .isEqualTo(503)
                    .expectHeader()
                    .exists("Retry-After");

            database.jdbc()
                    .sql("insert into data_key values ('manifest', 2, 'from a server with a new key')")
                    .update();
            database.jdbc().sql("update lease set expires_at = now()").update();
            await().ignoreExceptions()
                    .untilAsserted(
                            () -> assertThat(new Curl(server).get("/clusters").text("/detail"))
                                    .contains("encryption-key has been changed"));

            database.jdbc()
                    .sql("insert into flyway_schema_history values (99, '99', '', '', '', 0, '', now(), 0, true)")
                    .update();
            database.jdbc().sql("delete from data_key where generation = 2").update();
            await().ignoreExceptions()
                    .untilAsserted(
                            () -> assertThat(new Curl(server).get("/clusters").text("/detail"))
                                    .contains("a newer server has migrated"));

            database.jdbc()
                    .sql("delete from flyway_schema_history where version = '99'")
                    .update();
            awaitActive(server);
        }
    }

    @Test
    void aStandbyAtItsLimitOfConnectionsNamesItAndForwardsAgainOnceOneHasClosed() {
        try (RunningServer first = RunningServer.start(database, LONG_LEASE);
                RunningServer second =
                        RunningServer.start(database, LONG_LEASE, "federation.limits.standby-connections=1")) {
            Curl api = new Curl(second, first.adminToken());
            try (Stream<String> watch = api.lines("/workloads?watch=true", null)) {
                assertThat(watch.findFirst()).isPresent();
                Curl.Reply refused = api.get("/clusters");

                assertThat(refused.status()).isEqualTo(503);
                assertThat(refused.text("/detail")).contains("federation.limits.standby-connections");
            }
            await().until(() -> api.get("/clusters").status() == 200);
        }
    }

    @Test
    void aTermThatHasLapsedIsNotResumed() {
        try (RunningServer server = RunningServer.start(database, "federation.lease.duration=1s")) {
            awaitActive(server);
            Lease lease = server.bean(Lease.class);
            long before = await().until(lease::epoch, OptionalLong::isPresent).getAsLong();

            // As if the server were frozen: its LeaseKeeper waits for this monitor.
            synchronized (lease) {
                await().until(() -> !lease.isHeld());
            }

            assertThat(await().until(lease::epoch, OptionalLong::isPresent).getAsLong())
                    .isGreaterThan(before);
        }
    }

    @Test
    void tlsAndLargeBodiesPassThroughAStandby(@TempDir Path directory) throws Exception {
        Path store = directory.resolve("server.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=test",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-storepass",
                                "password",
                                "-keystore",
                                store.toString())
                        .start()
                        .waitFor())
                .isZero();
        String[] tls = {LONG_LEASE, "server.ssl.key-store=" + store, "server.ssl.key-store-password=password"};
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(store.toFile(), "password".toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);

        try (RunningServer first = RunningServer.start(database, tls);
                RunningServer second = RunningServer.start(database, tls)) {
            HttpRequest request = HttpRequest.newBuilder(
                            URI.create(second.url().replace("http:", "https:") + "/api/v1" + WORKLOADS + "big"))
                    .header("Authorization", "Bearer " + first.adminToken())
                    .PUT(HttpRequest.BodyPublishers.ofString(Yaml.configMap("big", "x".repeat(900_000))))
                    .build();
            HttpResponse<String> reply = HttpClient.newBuilder()
                    .sslContext(context)
                    .build()
                    .send(request, HttpResponse.BodyHandlers.ofString());

            assertThat(reply.statusCode()).as(reply.body()).isEqualTo(201);
            assertThat(isActive(second)).isFalse();
        }
    }

    private static boolean isActive(RunningServer server) {
        return server.bean(Lease.class).isHeld();
    }

    /** A connection that was forwarded before may still be in the client's pool, and fails once. */
    private static void awaitActive(RunningServer server) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() ->
                        isActive(server) && new Curl(server).get("/clusters").status() == 200);
    }
}
