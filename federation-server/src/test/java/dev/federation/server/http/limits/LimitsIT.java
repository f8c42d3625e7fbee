package dev.federation.server.http.limits;

import static dev.federation.server.support.Replies.expectProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Retries;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.test.web.reactive.server.WebTestClient;

/** Callers and members that go past limits which are set low, while others go on being served. */
@Timeout(120)
@ExtendWith(NoBlocking.class)
class LimitsIT {
    /** The reply to a bundle that holds only a comment, once the server has read it. */
    private static final int READ = 422;

    private static RunningServer server;
    private static Curl admin;
    private static SocketAgent sound;

    @BeforeAll
    static void start() {
        server = RunningServer.start(
                "federation.clusters.stale-after=4m",
                "federation.limits.streams=3",
                "federation.limits.streams-per-token=2",
                "federation.limits.pending-per-namespace=2",
                "federation.limits.body-memory=8Mi",
                "federation.limits.snapshot-memory=2Mi",
                "federation.limits.agent-message=1Mi");
        admin = new Curl(server);
        sound = join("sound", 64);
    }

    @AfterAll
    static void stop() {
        sound.close();
        server.close();
    }

    @Test
    void streamsAreCountedForEachTokenAndInAllUntilTheyClose() {
        Curl first = new Curl(server, token());
        Curl second = new Curl(server, token());
        String logs = "/namespaces/streams/workloads/none/logs?follow=true";
        try (Stream<String> one = watch(first);
                Stream<String> two = watch(first)) {
            assertThat(List.of(one, two))
                    .allMatch(lines -> lines.iterator().next().contains("watching"));
            expectLimit(first.get("/workloads?watch=true"), "streams-per-token");
            expectLimit(first.get("/namespaces/streams/workloads/none/wait"), "streams-per-token");
            assertThat(first.get("/workloads").status()).isEqualTo(200);
            try (Stream<String> three = watch(second)) {
                assertThat(three.iterator().next()).contains("watching");
                expectLimit(second.get(logs), "the server has 3 watches");
            }
        }
        await().until(() -> first.get(logs).status() == 404);
    }

    @Test
    void aFullNamespaceTakesNoNewWorkUntilSomeLeavesAndTheClientWaitsForThat() {
        String secret = token();
        Curl api = new Curl(server, secret);
        String tooBig = Yaml.pod("p", 1000);
        assertThat(Stream.of("a", "b", "a")
                        .map(name -> api.put("/namespaces/full/workloads/" + name, tooBig)
                                .status()))
                .containsExactly(201, 201, 200);

        WebTestClient.ResponseSpec refused = server.client(secret)
                .put()
                .uri("/api/v1/namespaces/full/workloads/c")
                .bodyValue(tooBig)
                .exchange();
        expectProblem(refused.expectHeader().valueEquals("Retry-After", "1"), 429, "full has 2 workloads waiting");
        assertThat(api.put("/namespaces/roomy/workloads/c", tooBig).status()).isEqualTo(201);

        List<Integer> heard = new ArrayList<>();
        new FederationClient(URI.create(server.url()), secret)
                .with(new Retries(Duration.ofMinutes(1), failure -> {
                    heard.add(failure.status());
                    api.delete("/namespaces/full/workloads/a");
                }))
                .submit("full", "c", tooBig.getBytes(StandardCharsets.UTF_8), PlacementOverrides.NONE);
        assertThat(heard).containsExactly(429);
    }

    @Test
    void largeFinishedWorkloadsThatAreDeletedAtOnceGoOverSeveralTurns() {
        String labels = IntStream.range(0, 2000)
                .mapToObj(i -> "k" + i + ": " + "v".repeat(63))
                .collect(Collectors.joining(", "));
        String bundle = Yaml.pod("p", 1000).replace("metadata: {", "metadata: {labels: {" + labels + "}, ");
        List<String> paths = IntStream.range(0, 12)
                .mapToObj(i -> "/namespaces/large/workloads/w" + i)
                .toList();
        for (String path : paths) {
            assertThat(admin.put(path, bundle).status()).isEqualTo(201);
            assertThat(admin.post(path + "/cancel", "").status()).isEqualTo(202);
        }
        try (Stream<String> lines = admin.lines("/namespaces/large/workloads?watch=true", null)) {
            assertThat(lines.filter("event:workload"::equals).limit(12)).hasSize(12);
        }

        await().until(() -> {
            List<CompletableFuture<Curl.Reply>> deletions =
                    paths.stream().map(path -> admin.later("DELETE", path, "")).toList();
            assertThat(deletions).extracting(reply -> reply.join().status()).isSubsetOf(202, 404, 429);
            return admin.get("/namespaces/large/workloads").each("name").isEmpty();
        });
    }

    /** The pools are 2 MiB and 8 MiB, and each kind of upload would fill one. */
    @ParameterizedTest
    @CsvSource({"32768, 24, 10", "524288, 6, 2"})
    void oneTokensIdleUploadsLeaveMemoryForOthers(int bytes, int uploads, int share) throws IOException {
        String idler = token();
        String path = "/namespaces/bodies/workloads/w";
        String blank = "#".repeat(bytes);
        List<Socket> idle = new ArrayList<>();
        try {
            for (int i = 0; i < uploads; i++) {
                idle.add(new Socket(
                        InetAddress.getLoopbackAddress(),
                        URI.create(server.url()).getPort()));
                String head =
                        "PUT /api/v1%s HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\n".formatted(path, idler)
                                + "Content-Length: " + bytes + "\r\n\r\n";
                idle.get(i).getOutputStream().write(head.getBytes(StandardCharsets.UTF_8));
            }
            await().until(() -> answered(idle) == uploads - share);

            expectLimit(new Curl(server, idler).put(path, blank), "this token's bodies");
            assertThat(admin.put(path, blank).status()).isEqualTo(READ);
        } finally {
            for (Socket socket : idle) {
                socket.close();
            }
        }
        // Three times this size exceeds a token's share, which is allowed for a single body.
        await().until(() ->
                new Curl(server, idler).put(path, "#".repeat(2 << 20)).status() == READ);
    }

    private static int answered(List<Socket> sockets) throws IOException {
        int count = 0;
        for (Socket socket : sockets) {
            count += socket.getInputStream().available() > 0 ? 1 : 0;
        }
        return count;
    }

    @Test
    void anEndlessSnapshotIsCutOff() {
        try (SocketAgent unruly = join("endless", 1)) {
            for (int i = 0; i < 5; i++) {
                unruly.sendUnlessClosed(new AgentMessage.SnapshotChunk(i, false, facts(i, LimitsIT::labelled)));
            }
            expectCutOff(unruly, "endless", "snapshot-memory");
        }
    }

    @Test
    void everNewLabelsCannotGrowASnapshotPastItsLimit() {
        try (SocketAgent unruly = join("labels", 1)) {
            for (int i = 0; i < 6; i++) {
                unruly.sendUnlessClosed(
                        new AgentMessage.Delta(i + 1, facts(i, LimitsIT::labelled), List.of(), List.of()));
            }
            expectCutOff(unruly, "labels", "snapshot-memory");
        }
    }

    @Test
    void everNewResourceNamesAreRefusedAndANewSnapshotMakesUpForThem() {
        try (SocketAgent unruly = join("resources", 1)) {
            List<Fact> renamed =
                    facts(0, name -> new NodeFact("n0", Map.of(), List.of(), false, TestFacts.resources(name + "=1")));
            unruly.send(new AgentMessage.Delta(1, renamed, List.of(), List.of()));
            expectCutOff(unruly, "resources", "more than 1000 resources");
        }
        try (SocketAgent reformed = join("resources", 1)) {
            reformed.flush();
            assertThat(state("resources")).isEqualTo("Ready");
        }
    }

    @Test
    void aDeltaWithTooManyReportsOrAMessageThatIsTooLongCostsTheConnection() {
        try (SocketAgent unruly = join("reports", 1)) {
            Report report = new Report.Ended(new AttemptId(UUID.randomUUID(), 1), Report.Ending.REMOVED);
            unruly.send(new AgentMessage.Delta(1, List.of(), List.of(), Collections.nCopies(1001, report)));
            expectCutOff(unruly, "reports", "the limit is 1000 reports");
        }
        try (SocketAgent unruly = join("long", 1)) {
            unruly.sendUnlessClosed(new AgentMessage.Heartbeat("x".repeat(1 << 20)));
            await().until(() -> state("long").equals("Stale"));
            assertThat(admin.get("/clusters/long").text("/message")).contains("agent-message");
        }
        expectWork("sound", sound);
    }

    @Test
    void aFloodOfDeltasHeartbeatsAndEventsKeepsNoWorkFromAnotherMember() {
        try (SocketAgent unruly = join("flood", 1)) {
            AttemptId own = expectWork("flood", unruly).attempt();
            AtomicBoolean served = new AtomicBoolean();
            AtomicLong sent = new AtomicLong();
            CompletableFuture<Void> flood = CompletableFuture.runAsync(
                    () -> {
                        while (!served.get()) {
                            long i = sent.incrementAndGet();
                            Report event =
                                    new Report.Observed(own, "e" + i, Instant.now(), "Pod p", "Flood", "number " + i);
                            unruly.send(new AgentMessage.Delta(
                                    i, List.of(TestFacts.node("n1", (int) i % 7)), List.of(), List.of(event)));
                            unruly.send(new AgentMessage.Heartbeat(null));
                        }
                    },
                    work -> new Thread(work).start());
            try {
                await().until(() -> sent.get() > 500);
                IntStream.range(0, 3).forEach(i -> expectWork("sound", sound));
                assertThat(flood).isNotDone();
            } finally {
                served.set(true);
            }
        }
    }

    @Test
    void aMemberThatDialsAgainAndAgainIsTurnedAway() {
        String token = SocketAgent.tokenFor(server, "dialler");
        List<SocketAgent> silent = IntStream.range(0, 9)
                .mapToObj(i -> new SocketAgent(server, token))
                .toList();
        await().until(() ->
                silent.stream().anyMatch(socket -> socket.unread().toString().contains("8 connections open")));
        silent.forEach(SocketAgent::close);

        Curl dialler = new Curl(server, token);
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(1))
                .until(() -> dialler.get("/agent").text("/detail").contains("connect more than 2 times a second"));
        expectWork("sound", sound);
    }

    @Test
    void whatAMemberSaysOfAnotherClustersWorkChangesNothing() {
        Delegation work = expectWork("sound", sound);
        sound.report(work, RunnableStatus.State.RUNNING, null, null);
        String path = "/namespaces/work/workloads/"
                + work.objects().get(work.objects().size() - 1).ref().name();
        List<Curl.Reply> before = List.of(admin.get(path), admin.get(path + "/events"));

        try (SocketAgent liar = join("liar", 1)) {
            liar.report(work, RunnableStatus.State.FAILED, 1, "a lie");
            liar.report(
                    new Report.Observed(work.attempt(), "e", Instant.now(), "Pod p", "Lie", "a lie"),
                    new Report.Ended(work.attempt(), Report.Ending.INTERRUPTED));
        }

        assertThat(before.get(0).text("/phase")).isEqualTo("Running");
        assertThat(List.of(admin.get(path), admin.get(path + "/events"))).isEqualTo(before);
    }

    private static void expectCutOff(SocketAgent unruly, String cluster, String why) {
        await().until(() -> state(cluster).equals("Stale"));
        assertThat(admin.get("/clusters/" + cluster).text("/message")).contains(why);
        unruly.close();
        expectWork("sound", sound);
    }

    private static Delegation expectWork(String cluster, SocketAgent agent) {
        String name = "w" + UUID.randomUUID().toString().substring(0, 8);
        String path = "/namespaces/work/workloads/" + name + "?clusterSelector=federation.dev/cluster=" + cluster;
        assertThat(admin.put(path, Yaml.pod(name, 1)).status()).isEqualTo(201);
        Delegation work = agent.nextRun();
        assertThat(work.objects()).anyMatch(item -> item.ref().name().equals(name));
        return work;
    }

    private static List<Fact> facts(int round, Function<String, Fact> named) {
        return IntStream.range(0, 1001)
                .mapToObj(i -> named.apply("f" + round + "-" + i))
                .toList();
    }

    private static Fact labelled(String name) {
        return new NodeFact(name, Map.of(name, "v".repeat(300)), List.of(), false, TestFacts.resources("pods=1"));
    }

    private static SocketAgent join(String cluster, int cpus) {
        return SocketAgent.join(server, cluster, cpus);
    }

    private static String state(String cluster) {
        return admin.get("/clusters/" + cluster).text("/state");
    }

    private static Stream<String> watch(Curl api) {
        return api.lines("/workloads?watch=true", null);
    }

    private static void expectLimit(Curl.Reply reply, String inDetail) {
        assertThat(reply.status()).isEqualTo(429);
        assertThat(reply.text("/detail")).contains(inDetail);
    }

    private static String token() {
        return server.issueToken("{\"role\": \"admin\"}").path("token").asString();
    }
}
