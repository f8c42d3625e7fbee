package dev.federation.server.feature.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.federation.api.client.FederationClient;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.rest.Strays;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import dev.federation.server.support.Yaml;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The database keeps its identity throughout, as a copy of its files does. */
@Timeout(240)
class RecoveryIT {
    private static final String WORKLOADS = "/namespaces/ci/workloads/";
    private static final String STRAYS = "/clusters/east/strays";
    private static final String PATIENT = "federation.clusters.stale-after=4m";
    private static final AttemptId LATER = new AttemptId(UUID.randomUUID(), 1);

    private final TestDatabase database = TestDatabase.fresh();
    private RunningServer server = RunningServer.start(database, PATIENT);
    private Curl api = new Curl(server);
    private final String token = SocketAgent.tokenFor(server, "east");
    private SocketAgent east = connect(token);

    @AfterEach
    void stop() {
        east.close();
        server.close();
    }

    @Test
    void forAnAgentWithoutANumberOldStraysAreToldFromWhatCameAfterTheDatabase() {
        List<MarkedObject> objects = new ArrayList<>(leftByARemovedCluster());
        objects.addAll(run("web", Yaml.bundle(Yaml.deployment("web", 1, 1), Yaml.configMap("settings", "x"))));
        objects.addAll(run("forced", Yaml.job("forced", 1, 1)));
        api.delete(WORKLOADS + "forced?force=true");
        api.put(WORKLOADS + "queued", Yaml.job("queued", 1, 64));

        restartPaused();
        assertThat(survey(objects).named().get("ci"))
                .extracting(ObjectRef::name)
                .containsExactly("settings");
        east.next(ServerMessage.OrdersComplete.class);
        assertThat(east.nextRun().objects()).anyMatch(item -> item.ref().name().equals("web"));
        assertThat(reason("queued")).isEqualTo("Queued");

        objects.add(object("batch/v1", "Job", "later", LATER));
        restartPaused();
        survey(objects);
        east.next(ServerMessage.OrdersComplete.class);
        assertThat(east.unread()).noneMatch(ServerMessage.Run.class::isInstance);
        assertThat(List.of(reason("web"), reason("queued"))).containsOnly("Restored");

        survey(objects);
        assertThat(east.nextRun().objects()).anyMatch(item -> item.ref().name().equals("web"));
        api.post(WORKLOADS + "queued/resume", "");

        restartPaused();
        survey(objects);
        east.next(ServerMessage.OrdersComplete.class);
        assertThat(reason("queued")).as("once the restore's stray is known").isEqualTo("Queued");
    }

    @Test
    void aKeptStrayGoesOnlyWhenItIsNamed() {
        MarkedObject kept = new MarkedObject("ci", new ObjectRef("v1", "Secret", "kept"), "kept", LATER, "d", true);
        List<MarkedObject> objects = List.of(kept, object("v1", "ConfigMap", "other", LATER));

        for (String query : List.of("", "?uid=kept")) {
            CompletableFuture<Curl.Reply> deletion = surveyedFor(api.later("DELETE", STRAYS + query, ""), objects);
            assertThat(east.answer(AgentRequest.RemoveStrays.class, new AgentReply.StraysRemoved(null))
                            .objects())
                    .containsExactly(objects.get(query.isEmpty() ? 1 : 0));
            assertThat(deletion.join().status()).isEqualTo(204);
        }
    }

    @Test
    void aServerThatKeepsRunningNoticesThatItsDatabaseHasLostCommits() {
        run("web", Yaml.deployment("web", 1, 1));
        api.put(WORKLOADS + "queued", Yaml.job("queued", 1, 64));

        // As on an asynchronous replica, whose copy of the lease still names this server.
        database.jdbc()
                .sql("update commit_range set last_commit = last_commit - 1")
                .update();

        assertThat(api.put(WORKLOADS + "next", Yaml.job("next", 1, 1)).status()).isEqualTo(503);
        assertThat(east.refusal()).contains("reloading");
        await().atMost(Duration.ofMinutes(1)).until(() -> reason("queued").equals("Restored"));
        assertThat(reason("web")).isEqualTo("Restored");
    }

    @Test
    void theServerLeavesItsConnectionsToADemotedPrimaryAndHoldsNothingIfNoCommitIsLost() throws SQLException {
        run("web", Yaml.deployment("web", 1, 1));

        makeReadOnly(server.bean(HikariDataSource.class));

        await().atMost(Duration.ofMinutes(1))
                .until(() -> api.put(WORKLOADS + "j", Yaml.job("j", 1, 64)).status() / 100 == 2);

        east = connect(token);
        assertThat(east.nextRun().objects()).anyMatch(item -> item.ref().name().equals("web"));
    }

    @Test
    void straysComeInPagesAndAllGoButClaimsAndWhatAHeldWorkloadMayOwn() {
        api.put(WORKLOADS + "held", Yaml.bundle(Yaml.job("held", 1, 64), Yaml.configMap("shared", "x")));
        UUID held =
                database.jdbc().sql("select id from workload").query(UUID.class).single();
        database.jdbc().sql("delete from origin").update();
        server.restart();
        east = connect(token);
        List<MarkedObject> objects = List.of(
                object("v1", "ConfigMap", "own", LATER),
                object("v1", "ConfigMap", "shared", LATER),
                object("v1", "PersistentVolumeClaim", "data", LATER),
                object("batch/v1", "Job", "later", LATER),
                object("batch/v1", "Job", "held", new AttemptId(held, 1)));

        Curl.Reply first =
                surveyedFor(api.later("GET", STRAYS + "?limit=3", ""), objects).join();
        Curl.Reply second = surveyedFor(api.later("GET", STRAYS + "?continue=" + first.text("/continue"), ""), objects)
                .join();
        assertThat(first.each("name")).containsExactly("own", "shared", "held");
        assertThat(second.each("name")).containsExactly("later", "data");
        assertThat(second.body().has("continue")).isFalse();

        assertThat(Stream.of("?uid=", "?uid")
                        .map(query -> api.delete(STRAYS + query).status()))
                .containsOnly(422);
        CompletableFuture<Curl.Reply> deletion = surveyedFor(api.later("DELETE", STRAYS, ""), objects);
        assertThat(east.answer(AgentRequest.RemoveStrays.class, new AgentReply.StraysRemoved(null))
                        .objects())
                .extracting(MarkedObject::uid)
                .containsExactly("later", "own");
        assertThat(deletion.join().status()).isEqualTo(204);

        List<MarkedObject> many = IntStream.range(0, 5001)
                .mapToObj(i -> object("v1", "ConfigMap", "c" + i, LATER))
                .toList();
        FederationClient client = new FederationClient(URI.create(server.url()), server.adminToken());
        CompletableFuture<Strays> all =
                CompletableFuture.supplyAsync(() -> client.strays("east"), work -> new Thread(work).start());
        assertThat(surveyedFor(surveyedFor(all, many), many).join().items())
                .hasSize(5001)
                .doesNotHaveDuplicates();
    }

    /** Takes every connection that the pool may have at once, so that it has no other to give. */
    private static void makeReadOnly(HikariDataSource pool) throws SQLException {
        List<Connection> connections = new ArrayList<>();
        while (connections.size() < pool.getMaximumPoolSize()) {
            connections.add(pool.getConnection());
        }
        for (Connection connection : connections) {
            try (connection;
                    Statement statement = connection.createStatement()) {
                statement.execute("set default_transaction_read_only = on");
            }
        }
    }

    /** The Job of a workload that failed with its cluster, and was deleted afterwards. */
    private List<MarkedObject> leftByARemovedCluster() {
        try (SocketAgent west = SocketAgent.join(server, "west", 32)) {
            api.put(WORKLOADS + "lost", Yaml.job("lost", 1, 32));
            List<MarkedObject> left = objectsOf(west.nextRun());
            assertThat(api.delete("/clusters/west?force=true").status()).isEqualTo(200);
            api.delete(WORKLOADS + "lost");
            return left;
        }
    }

    private List<MarkedObject> run(String name, String bundle) {
        api.put(WORKLOADS + name, bundle);
        return objectsOf(east.nextRun());
    }

    private void restartPaused() {
        stop();
        server = RunningServer.start(database, PATIENT, "federation.start-paused=true");
        api = new Curl(server);
        east = new SocketAgent(server, token).hello(Map.of()).sync(4);
        assertThat(east.unread()).allMatch(ServerMessage.Ask.class::isInstance);
    }

    private SocketAgent connect(String secret) {
        return new SocketAgent(server, secret).hello().sync(4);
    }

    private AgentRequest.Survey survey(List<MarkedObject> objects) {
        return east.answer(AgentRequest.Survey.class, new AgentReply.Surveyed(objects, List.of()));
    }

    /** Answers the strays route's survey, which names no workload, and ignores the surveys about held workloads. */
    private <T> T surveyedFor(T call, List<MarkedObject> objects) {
        long id = east.next(ServerMessage.Ask.class, ask -> ask.request().equals(new AgentRequest.Survey(Map.of())))
                .id();
        east.send(new AgentMessage.Answer(id, new AgentReply.Surveyed(objects, List.of())));
        return call;
    }

    private String reason(String workload) {
        return api.get(WORKLOADS + workload).text("/reason");
    }

    private static List<MarkedObject> objectsOf(Delegation work) {
        return work.objects().stream()
                .filter(item -> !item.ref().isNamespace())
                .map(item -> new MarkedObject("ci", item.ref(), item.ref().name(), work.attempt(), item.digest()))
                .toList();
    }

    private static MarkedObject object(String apiVersion, String kind, String name, AttemptId attempt) {
        return new MarkedObject("ci", new ObjectRef(apiVersion, kind, name), name, attempt, "digest");
    }
}
