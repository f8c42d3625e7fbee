package dev.federation.server.http.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.facts.Fact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.ServerProcess;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packaged server with 256 MiB of heap and its default limits. Running out of memory would end it. */
@Timeout(300)
class SmallHeapIT {
    private static final String TOKEN = "admin-token-of-a-small-heap";
    private static final String WORKLOAD = "/namespaces/small/workloads/";
    private static final int MIB = 1 << 20;

    private Curl api;
    private String url;

    @Test
    void answersWhatIsPastALimitAndTheLargestAllowedAtOnceAndThenServesAsUsual(@TempDir Path dataDir)
            throws IOException {
        List<String> properties = new ArrayList<>(TestDatabase.fresh().properties());
        properties.add("federation.clusters.stale-after=4m");
        properties.add("federation.admin-token=" + TOKEN);
        properties.add("federation.encryption-key=" + RunningServer.ENCRYPTION_KEY);
        try (ServerProcess server = new ServerProcess(dataDir, properties, "-Xmx256m", "-XX:+ExitOnOutOfMemoryError")) {
            url = server.awaitUrl();
            api = new Curl(() -> url, TOKEN);
            try {
                bundlesPastEachLimit();
                otherBodiesPastTheirLimits();
                theLargestBundlesAtOnce();
                denseFirstMessagesAtOnce();
                anEndlessSnapshot();
                ordinaryWork();
            } finally {
                assertThat(server.output()).doesNotContain("OutOfMemoryError", "ERROR");
            }
        }
    }

    private void bundlesPastEachLimit() {
        String manyObjects = IntStream.range(0, 1001)
                .mapToObj(i -> Yaml.configMap("c" + i, "v"))
                .collect(Collectors.joining("\n---\n"));
        expect(api.put(WORKLOAD + "x", "#".repeat(8 * MIB + 1)), 413, "8 MiB");
        expect(api.put(WORKLOAD + "x", manyObjects), 413, "1000");
        expect(api.put(WORKLOAD + "x", withExtra("[".repeat(200) + "]".repeat(200))), 413, "100 deep");
        expect(api.put(WORKLOAD + "x", withExtra("[" + "{},".repeat(500_000) + "]")), 413, "500000 values");
        expect(api.put(WORKLOAD + "x", withExtra("[&t " + "x".repeat(MIB) + ", *t".repeat(16) + "]")), 413, "16 MiB");
        String nested = ("{\"k\":".repeat(90) + "0" + "}".repeat(90) + ",").repeat(5400);
        expect(api.put(WORKLOAD + "x", "{\"extra\": [" + nested + "0]}"), 413, "64 MiB of memory");
        expect(api.put(WORKLOAD + "x", Yaml.deployment("d", 100_001, 1)), 413, "100000");

        StringBuilder laughs = new StringBuilder("[&a0 {k: v}");
        IntStream.range(0, 9).forEach(i -> laughs.append(", &a" + (i + 1) + " [" + ("*a" + i + ", ").repeat(9) + "]"));
        atOnce(8, withExtra(laughs + "]")).forEach(reply -> expect(reply, 413, "500000 values"));
    }

    private void otherBodiesPastTheirLimits() {
        api.put("/clusters/dump", "");
        expect(api.post("/tokens", " ".repeat(MIB)), 413, "256 KiB");
        expect(api.put("/clusters/dump/snapshot", " ".repeat(65 * MIB)), 413, "body-memory");
        expect(
                api.put("/clusters/dump/snapshot", "{\"items\": [[" + "{},".repeat(8 * MIB) + "0]]}"),
                413,
                "200000 values");
        assertThat(api.post("/extender/filter", "[" + "{},".repeat(8 * MIB) + "0]")
                        .body()
                        .toString())
                .contains("body-memory");
    }

    /**
     * Bundles at the limit on text, and at the limit on values. Some are told to retry, and at least one is accepted.
     */
    private void theLargestBundlesAtOnce() {
        String longest = withExtra("\"" + "x".repeat(8 * MIB - 1000) + "\"");
        String densest = withExtra("[" + ("{k: " + "v".repeat(44) + "},").repeat(166_000) + "]");
        for (String bundle : List.of(longest, densest)) {
            List<Curl.Reply> replies = atOnce(8, bundle);
            assertThat(replies).extracting(Curl.Reply::status).contains(201).isSubsetOf(201, 429);
            replies.stream().filter(reply -> reply.status() == 429).forEach(reply -> expect(reply, 429, "body-memory"));
        }
    }

    /** Each message is within the size limit, but would take some 100 MiB as a tree. */
    private void denseFirstMessagesAtOnce() {
        String token = tokenFor("dense");
        String dense = "[" + "{},".repeat(MIB + MIB / 4) + "{}]";
        List<SocketAgent> agents =
                IntStream.range(0, 6).mapToObj(i -> new SocketAgent(url, token)).toList();
        agents.forEach(agent -> agent.sendText(dense));
        assertThat(agents).extracting(SocketAgent::refusal).allMatch(why -> why.contains("65536 characters"));
    }

    private void anEndlessSnapshot() {
        try (SocketAgent agent = agent("endless")) {
            boolean open = true;
            for (int i = 0; open && agent.unread().stream().noneMatch(ServerMessage.Refused.class::isInstance); i++) {
                String part = "n" + i + "-";
                List<Fact> nodes = IntStream.range(0, 1000)
                        .<Fact>mapToObj(n -> TestFacts.node(part + n, n))
                        .toList();
                open = agent.sendUnlessClosed(new AgentMessage.SnapshotChunk(i, false, nodes));
            }
            await().untilAsserted(() -> assertThat(message("endless")).contains("snapshot-memory"));
        }
    }

    private String message(String cluster) {
        return api.get("/clusters/" + cluster).text("/message");
    }

    private void ordinaryWork() {
        try (SocketAgent agent = agent("sound").sync(4)) {
            assertThat(api.put(WORKLOAD + "plain", Yaml.pod("plain", 1)).status())
                    .isEqualTo(201);
            agent.report(agent.nextRun(), RunnableStatus.State.RUNNING, null, null);
            assertThat(api.get(WORKLOAD + "plain").text("/phase")).isEqualTo("Running");
        }
    }

    private SocketAgent agent(String cluster) {
        return new SocketAgent(url, tokenFor(cluster)).hello();
    }

    private String tokenFor(String cluster) {
        api.put("/clusters/" + cluster, "");
        String request = "{\"role\": \"agent\", \"cluster\": \"" + cluster + "\"}";
        return api.post("/tokens", request).text("/token");
    }

    private List<Curl.Reply> atOnce(int count, String bundle) {
        List<CompletableFuture<Curl.Reply>> sent = IntStream.range(0, count)
                .mapToObj(i -> api.later("PUT", WORKLOAD + "w" + UUID.randomUUID(), bundle))
                .toList();
        return sent.stream().map(CompletableFuture::join).toList();
    }

    /** A pod that fits nowhere, with a field that the server does not know. */
    private static String withExtra(String value) {
        return Yaml.pod("p", 1000).replaceFirst("\\{", Matcher.quoteReplacement("{extra: " + value + ", "));
    }

    private static void expect(Curl.Reply reply, int status, String inDetail) {
        assertThat(reply.status()).as("%s", reply.body()).isEqualTo(status);
        assertThat(reply.text("/detail")).contains(inDetail);
    }
}
