package dev.federation.server.http.limits;

import static dev.federation.server.support.RawConnections.head;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RawConnections;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.ServerProcess;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import dev.federation.server.support.Yaml;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Greedy tenants fill every default limit of the packaged server at 256 MiB. Running out of memory would end it. */
@Timeout(300)
class AllLimitsAtOnceIT {
    private static final String ADMIN = "admin-token-0123456789abcdef";
    private static final int MIB = 1 << 20;

    private String url;
    private Curl admin;
    private RawConnections sockets;

    @Test
    void theAnswersAre429AndAnotherTenantsWorkIsStillPlaced(@TempDir Path dataDir) throws IOException {
        List<String> properties = new ArrayList<>(TestDatabase.fresh().properties());
        properties.add("federation.clusters.stale-after=4m");
        properties.add("federation.admin-token=" + ADMIN);
        properties.add("federation.encryption-key=" + RunningServer.ENCRYPTION_KEY);
        try (ServerProcess server = new ServerProcess(dataDir, properties, "-Xmx256m", "-XX:+ExitOnOutOfMemoryError")) {
            url = server.awaitUrl();
            admin = new Curl(() -> url, ADMIN);
            try (RawConnections raw = new RawConnections(URI.create(url).getPort())) {
                sockets = raw;
                List<String> greedy = List.of(submitter("greedy"), submitter("greedy"));
                String neighbour = submitter("neighbour");
                String calm = submitter("calm");

                fillWorkloads(greedy.get(0), "greedy", "this token");
                fillWorkloads(greedy.get(1), "greedy", "namespace greedy");
                fillWorkloads(neighbour, "neighbour", "namespace neighbour");
                listAllAtOnce(greedy.get(0));
                fillStreams(greedy.get(0), "greedy", "this token has");
                fillStreams(greedy.get(1), "greedy", "namespace greedy has");
                fillStreams(neighbour, "neighbour", "namespace neighbour has");
                fillBodies(greedy.get(0));
                fillRequests(greedy.get(0), "this token has");
                fillRequests(greedy.get(1), "namespace greedy has");
                fillConnections();
                expectWrongTokensToBeSlowed();

                othersAreServed(calm);
                expectHealthy(server.output());
            } finally {
                assertThat(server.output()).doesNotContain("OutOfMemoryError", "ERROR");
            }
        }
    }

    /** Labels stay in the server's memory, and are in every event of a watch. */
    private void fillWorkloads(String token, String namespace, String whose) {
        String labels = IntStream.range(0, 2000)
                .mapToObj(i -> "k" + i + ": " + "v".repeat(63))
                .collect(Collectors.joining(", "));
        String bundle = Yaml.pod("p", 1000).replace("metadata: {", "metadata: {labels: {" + labels + "}, ");
        Curl api = new Curl(() -> url, token);
        String path = "/namespaces/" + namespace + "/workloads";
        assertThat(api.put(path + "/small", Yaml.pod("small", 1000)).status()).isIn(200, 201);

        Curl.Reply refused = Stream.generate(() -> api.put(path + "/w" + UUID.randomUUID(), bundle))
                .limit(200)
                .filter(reply -> reply.status() != 201)
                .findFirst()
                .orElseThrow();

        expectLimit(refused, whose, "workload-memory");
        assertThat(api.put(path + "/small", Yaml.pod("small", 1000)).status()).isEqualTo(200);
    }

    private void listAllAtOnce(String token) {
        Curl api = new Curl(() -> url, token);
        List<CompletableFuture<Curl.Reply>> lists = IntStream.range(0, 24)
                .mapToObj(i -> api.later("GET", "/workloads?limit=5000", ""))
                .toList();
        assertThat(lists).extracting(list -> list.join().status()).isSubsetOf(200, 429);

        Curl.Reply page = api.get("/workloads?limit=5000");
        Curl.Reply next = api.get("/workloads?limit=5000&continue=" + page.text("/continue"));
        assertThat(next.each("name")).isNotEmpty().doesNotContainAnyElementsOf(page.each("name"));
    }

    /** None of the watches is read. The first few have megabytes to send. */
    private void fillStreams(String token, String namespace, String whose) {
        String workloads = "/namespaces/" + namespace + "/workloads";
        IntStream.range(0, 5).forEach(i -> sockets.open(head("GET", workloads + "?watch=true", token)));
        IntStream.range(0, 40).forEach(i -> sockets.open(head("GET", workloads + "/small/wait?timeout=10m", token)));
        List<String> paths = List.of(workloads + "?watch=true&phase=Running", workloads + "/small/logs?follow=true");

        String refused = IntStream.range(0, 6144)
                .mapToObj(i -> RawConnections.replyHead(sockets.open(head("GET", paths.get(i % 2), token))))
                .filter(reply -> !reply.startsWith("HTTP/1.1 200"))
                .findFirst()
                .orElseThrow();

        assertThat(refused).startsWith("HTTP/1.1 429").containsIgnoringCase("Retry-After: 1");
        expectLimit(new Curl(() -> url, token).get(workloads + "/small/wait?timeout=0s"), whose, "streams");
    }

    private void fillBodies(String token) {
        String upload = head("PUT", "/namespaces/greedy/workloads/idle", token, "Content-Length: " + MIB);
        List<Socket> uploads =
                IntStream.range(0, 12).mapToObj(i -> sockets.open(upload)).toList();
        await().until(() -> uploads.stream().filter(RawConnections::hasReply).count() == 4);
        expectLimit(
                new Curl(() -> url, token).put("/namespaces/greedy/workloads/more", "#".repeat(MIB)),
                "this token's bodies",
                "body-memory");
    }

    private void fillRequests(String token, String whose) {
        String upload = head("PUT", "/namespaces/greedy/workloads/idle", token, "Content-Length: 16384");
        IntStream.range(0, 200).forEach(i -> sockets.open(upload));
        await().untilAsserted(() -> {
            // An earlier try may have held the last slot while the last uploads arrived.
            sockets.open(upload);
            expectLimit(new Curl(() -> url, token).get("/whoami"), whose, "requests");
        });
    }

    /** Parsed, the thousands of short headers of a half-sent request take more than a megabyte. */
    private void fillConnections() {
        Socket oldest = sockets.open("");
        IntStream.range(0, 2500).forEach(i -> sockets.open(""));
        IntStream.range(0, 500).forEach(i -> sockets.open("GET / HTTP/1.1\r\n" + "a:b\r\n".repeat(2500)));
        assertThat(RawConnections.replyHead(oldest)).startsWith("HTTP/1.1 429");
    }

    private void expectWrongTokensToBeSlowed() {
        String status = IntStream.range(0, 1000)
                .mapToObj(i -> RawConnections.replyHead(sockets.open(head("GET", "/whoami", "wrong" + i))))
                .filter(reply -> !reply.startsWith("HTTP/1.1 401"))
                .findFirst()
                .orElseThrow();
        assertThat(status).startsWith("HTTP/1.1 429");
    }

    private void othersAreServed(String token) {
        // The client's pooled connections may have been closed to make room.
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> admin.get("/clusters").status() == 200);
        Curl calm = new Curl(() -> url, token);
        String dense = "{extra: [" + "{k: v},".repeat(166_000) + "], ";
        String largest = Yaml.pod("p", 1000).replaceFirst("\\{", Matcher.quoteReplacement(dense));
        assertThat(calm.put("/namespaces/calm/workloads/largest", largest).status())
                .isEqualTo(201);
        assertThat(calm.get("/namespaces/calm/workloads/largest/revisions").text("/items/0/manifest/0/extra/0/k"))
                .isEqualTo("v");

        admin.put("/clusters/east", "");
        String agentToken = admin.post("/tokens", "{\"role\": \"agent\", \"cluster\": \"east\"}")
                .text("/token");
        try (SocketAgent agent = new SocketAgent(url, agentToken).hello().sync(4)) {
            String path = "/namespaces/calm/workloads/plain";
            assertThat(calm.put(path, Yaml.pod("plain", 1)).status()).isEqualTo(201);
            CompletableFuture<Curl.Reply> wait = calm.later("GET", path + "/wait?for=running", "");
            agent.report(agent.nextRun(), RunnableStatus.State.RUNNING, null, null);
            assertThat(wait.join().text("/phase")).isEqualTo("Running");
        }
    }

    private static void expectHealthy(String output) throws IOException {
        Matcher port = Pattern.compile("metrics on port (\\d+)").matcher(output);
        assertThat(port.find()).isTrue();
        try (RawConnections probes = new RawConnections(Integer.parseInt(port.group(1)))) {
            Socket probe = probes.open("GET /actuator/health/readiness HTTP/1.1\r\nHost: test\r\n\r\n");
            assertThat(RawConnections.replyHead(probe)).startsWith("HTTP/1.1 200");
        }
    }

    private String submitter(String namespace) {
        return admin.post("/tokens", "{\"role\": \"submitter\", \"namespaces\": [\"" + namespace + "\"]}")
                .text("/token");
    }

    private static void expectLimit(Curl.Reply reply, String whose, String setting) {
        assertThat(reply.status()).as(reply.text("/detail")).isEqualTo(429);
        assertThat(reply.text("/detail")).contains(whose, "federation.limits." + setting);
    }
}
