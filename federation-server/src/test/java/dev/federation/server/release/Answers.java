package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.release.scene.Scene;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What a server says about a database on which it has just started.
 *
 * @param replies by path
 * @param logs by path
 * @param orders by cluster, those that its agent gets when it connects
 */
record Answers(Map<String, JsonNode> replies, Map<String, String> logs, Map<String, List<JsonNode>> orders) {

    static Answers of(RunningServer server, Scene scene) {
        Curl api = new Curl(server);
        Map<String, JsonNode> replies = new TreeMap<>();
        Map<String, String> logs = new TreeMap<>();
        replies.put("/clusters", get(api, "/clusters"));
        // The server tries its queue again only once the agents have connected.
        Map<String, List<JsonNode>> orders = orders(server, scene);
        Stream.of("/namespaces", "/namespaces/ci/checks", "/namespaces/gated/checks", "/tokens", "/audit?limit=500")
                .forEach(path -> replies.put(path, get(api, path)));
        for (JsonNode workload : get(api, "/workloads?limit=500").get("items")) {
            String path = "/namespaces/%s/workloads/%s"
                    .formatted(
                            workload.get("namespace").asString(),
                            workload.get("name").asString());
            Stream.of("", "/events", "/revisions").forEach(part -> replies.put(path + part, get(api, path + part)));
        }
        Stream.of("succeeded", "failed", "kept", "rerun", "everywhere")
                .map(name -> Scene.WORKLOADS + name + "/logs")
                .forEach(path -> logs.put(path, log(new Curl(server, scene.submitter()), path)));
        return new Answers(replies, logs, orders);
    }

    /**
     * The agents send no snapshot, so that nothing is placed and the orders follow from the database alone. They name
     * commit 0, which no database lacks, and so are not surveyed first.
     */
    private static Map<String, List<JsonNode>> orders(RunningServer server, Scene scene) {
        String federation = server.database()
                .jdbc()
                .sql("select id::text from federation_identity")
                .query(String.class)
                .single();
        Map<String, SocketAgent> agents = new TreeMap<>();
        scene.agents()
                .forEach((cluster, token) ->
                        agents.put(cluster, new SocketAgent(server, token).hello(Map.of(federation, 0L))));
        Map<String, List<JsonNode>> orders = new TreeMap<>();
        agents.forEach((cluster, agent) -> {
            agent.next(ServerMessage.OrdersComplete.class);
            agent.flush();
            orders.put(
                    cluster,
                    agent.unread().stream()
                            .filter(message -> !(message instanceof ServerMessage.Ask))
                            .<JsonNode>map(Json.MAPPER::valueToTree)
                            .toList());
        });
        agents.values().forEach(SocketAgent::close);
        return orders;
    }

    private static JsonNode get(Curl api, String path) {
        Curl.Reply reply = api.get(path);
        assertThat(reply.status()).as("%s: %s", path, reply).isEqualTo(200);
        assertThat(reply.body().has("continue")).as("%s has another page", path).isFalse();
        return reply.body();
    }

    private static String log(Curl api, String path) {
        try (Stream<String> lines = api.lines(path, null)) {
            return lines.collect(Collectors.joining("\n"));
        }
    }
}
