package dev.federation.server.release.scene;

import static dev.federation.server.support.Yaml.bundle;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** The server that the scenes use, with their agents. It remembers what each workload was last sent with. */
final class SceneServer implements AutoCloseable {
    private final TestDatabase database;
    private final Map<String, String> agentTokens = new TreeMap<>();
    private final Map<String, SocketAgent> agents = new TreeMap<>();
    private final Map<String, Sent> sent = new TreeMap<>();
    private RunningServer server;

    SceneServer(TestDatabase database) {
        this.database = database;
        this.server = Scene.start(database);
    }

    /** The fields of a Placement that keep a workload to these clusters, and give it time to start. */
    static String in(String... clusters) {
        return "startWithin: 1h, clusterSelector: {matchExpressions: "
                + "[{key: federation.dev/cluster, operator: In, values: %s}]}".formatted(List.of(clusters));
    }

    /** The field of a Placement that has this cluster tried first. */
    static String preferring(String cluster) {
        return ", prefer: [{matchLabels: {federation.dev/cluster: %s}}]".formatted(cluster);
    }

    static String resource(String name) {
        try (InputStream file = SceneServer.class.getResourceAsStream("/release/" + name)) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Curl.Reply accepted(Curl.Reply reply) {
        assertThat(reply.status()).as(reply.toString()).isBetween(200, 204);
        return reply;
    }

    Curl api() {
        return new Curl(server);
    }

    JsonNode issueToken(String json) {
        return server.issueToken(json);
    }

    Map<String, String> agentTokens() {
        return agentTokens;
    }

    Map<String, Sent> sent() {
        return sent;
    }

    /** Stops the server, and starts another on its database. No agent is connected to that. */
    void restart(Function<TestDatabase, RunningServer> start) {
        close();
        server = start.apply(database);
    }

    /** Registers the cluster if it is new. Returns once it is Ready. */
    SocketAgent connect(String cluster, List<Fact> facts) {
        String token = agentTokens.computeIfAbsent(cluster, name -> SocketAgent.tokenFor(server, name));
        agents.put(cluster, MemberFacts.send(new SocketAgent(server, token).hello(), facts));
        return agent(cluster);
    }

    SocketAgent connect(String cluster) {
        return connect(cluster, MemberFacts.large());
    }

    SocketAgent agent(String cluster) {
        return agents.get(cluster);
    }

    void removeByForce(String cluster) {
        accepted(api().delete("/clusters/" + cluster + "?force=true"));
        agentTokens.remove(cluster);
    }

    Curl.Reply submit(String path, Sent submission) {
        sent.put(path, submission);
        return accepted(submission.put(api(), path));
    }

    /** Submits in the namespace ci. The name may be followed by a query. */
    Curl.Reply submit(String nameAndQuery, String... documents) {
        String[] parts = nameAndQuery.split("(?=\\?)", 2);
        return submit(Scene.WORKLOADS + parts[0], new Sent(parts.length > 1 ? parts[1] : "", null, bundle(documents)));
    }

    /** Submits a workload that goes to one cluster. */
    Copy run(String nameAndQuery, String... documents) {
        return copies(submit(nameAndQuery, documents)).get(0);
    }

    /** Awaits the orders of the clusters that have been given the workload's latest revision. */
    List<Copy> copies(Curl.Reply workload) {
        List<Copy> copies = new ArrayList<>();
        int revision = workload.body().get("revision").asInt();
        for (JsonNode placement : workload.body().get("placements")) {
            if (placement.get("revision").asInt() == revision && !placement.has("leaving")) {
                SocketAgent agent = agent(placement.get("cluster").asString());
                AttemptId attempt = new AttemptId(
                        UUID.fromString(workload.text("/id")),
                        placement.get("attempt").asInt());
                ServerMessage.Run run = agent.next(
                        ServerMessage.Run.class,
                        any -> any.delegation().attempt().equals(attempt)
                                && any.delegation().revision() == revision);
                copies.add(new Copy(agent, run.delegation()));
            }
        }
        assertThat(copies).as(workload.toString()).isNotEmpty();
        return copies;
    }

    Curl.Reply get(String name) {
        return accepted(api().get(Scene.WORKLOADS + name));
    }

    /** Posts to a route of a workload in the namespace ci, as in {@code web/cancel}. */
    Curl.Reply post(String route) {
        return accepted(api().post(Scene.WORKLOADS + route, ""));
    }

    void delete(String nameAndQuery) {
        accepted(api().delete(Scene.WORKLOADS + nameAndQuery));
        sent.remove(Scene.WORKLOADS + nameAndQuery.split("\\?", 2)[0]);
    }

    void awaitPhase(String name, String phase) {
        await().atMost(Duration.ofSeconds(30)).until(() -> get(name).text("/phase"), phase::equals);
    }

    void awaitStoredSnapshots() {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> database.jdbc()
                        .sql("select cluster from cluster_snapshot")
                        .query(String.class)
                        .set()
                        .containsAll(agentTokens.keySet()));
    }

    /** The server goes first, so that it does not see its clusters fall silent. */
    @Override
    public void close() {
        server.close();
        agents.values().forEach(SocketAgent::close);
        agents.clear();
    }
}
