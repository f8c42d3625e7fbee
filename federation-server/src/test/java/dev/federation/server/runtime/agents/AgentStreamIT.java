package dev.federation.server.runtime.agents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestFacts;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Timeout(120)
@ExtendWith(NoBlocking.class)
class AgentStreamIT {
    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);

    @Test
    void aSnapshotTakesEffectWholeAndMayBeLargerThanADefaultFrame() {
        try (SocketAgent agent = new SocketAgent(server, SocketAgent.tokenFor(server, "chunked")).hello()) {
            agent.send(new AgentMessage.SnapshotChunk(0, false, TestFacts.nodes(new int[3000])));
            agent.flush();
            assertThat(api.get("/clusters/chunked").text("/nodes")).isEqualTo("0");

            agent.send(new AgentMessage.SnapshotChunk(1, true, List.of(TestFacts.MEMBER)));
            agent.flush();
            assertThat(Stream.of("/nodes", "/state").map(api.get("/clusters/chunked")::text))
                    .containsExactly("3000", "Ready");
        }
        await().until(() -> api.get("/clusters/chunked").text("/state").equals("Stale"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, AgentMessageReader.PARTS_PER_POSITION})
    void snapshotsWaitInTheOrderInWhichTheyBeganAndTheirAgentsAreToldToHoldOn(int headStart) {
        SnapshotBuildQueue line = server.bean(SnapshotBuildQueue.class);
        Semaphore gate = new Semaphore(0);
        Supplier<Boolean> blocker = () -> {
            gate.acquireUninterruptibly();
            return true;
        };
        try (SocketAgent first = new SocketAgent(server, SocketAgent.tokenFor(server, "first-" + headStart)).hello();
                SocketAgent second =
                        new SocketAgent(server, SocketAgent.tokenFor(server, "second-" + headStart)).hello()) {
            IntStream.range(0, SnapshotBuildQueue.BUILDERS)
                    .forEach(i -> line.submit(line.nextPosition(), blocker).subscribe());
            // With a head start, the second snapshot began earlier, but has sent enough parts to go to the back of the
            // queue.
            IntStream.range(0, headStart)
                    .forEach(i -> second.send(new AgentMessage.SnapshotChunk(i, false, List.of())));
            second.flush();
            for (SocketAgent agent : List.of(first, second)) {
                agent.send(new AgentMessage.SnapshotChunk(
                        agent == first ? 0 : headStart, false, List.of(TestFacts.MEMBER)));
                agent.flush();
                line.submit(line.nextPosition(), blocker).subscribe();
            }
            for (SocketAgent agent : List.of(second, first)) {
                agent.send(new AgentMessage.SnapshotChunk(
                        agent == first ? 1 : headStart + 1, true, TestFacts.nodes(new int[100])));
                agent.next(ServerMessage.HeartbeatAck.class);
            }
            SocketAgent.join(server, "too-small-" + headStart, 1).close();

            // The released thread takes the first snapshot's part, and then the blocking task behind it.
            gate.release();

            await().until(() ->
                    api.get("/clusters/first-" + headStart).text("/state").equals("Ready"));
            assertThat(api.get("/clusters/second-" + headStart).text("/nodes")).isEqualTo("0");
            gate.release(1000);
            await().until(() ->
                    api.get("/clusters/second-" + headStart).text("/state").equals("Ready"));
        } finally {
            gate.release(1000);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "not json",
                "null",
                "{\"type\": \"Unheard\"}",
                "{\"type\": \"Delta\", \"sequence\": 1, \"changed\": [null]}",
                "{\"type\": \"Delta\", \"sequence\": 1, \"removed\": [{}]}",
                "{\"type\": \"Delta\", \"sequence\": 1, \"reports\": [{\"type\": \"Ended\"}]}",
                "{\"type\": \"Answer\", \"id\": 1}",
                "{\"type\": \"SnapshotChunk\", \"index\": 4, \"last\": true}"
            })
    void nonsenseCostsOnlyItsSenderTheConnection(String nonsense) {
        String suffix = Integer.toHexString(nonsense.hashCode());
        try (SocketAgent broken = SocketAgent.join(server, "broken-" + suffix, 1);
                SocketAgent sound = SocketAgent.join(server, "sound-" + suffix, 1)) {
            broken.sendText(nonsense);

            assertThat(broken.refusal()).contains("cannot be used");
            sound.flush();
            assertThat(api.get("/clusters/sound-" + suffix).text("/state")).isEqualTo("Ready");
        }
    }

    @Test
    void aPingIsAnsweredEvenBeforeHelloAndABinaryFrameCostsTheConnection() {
        try (SocketAgent agent = new SocketAgent(server, SocketAgent.tokenFor(server, "pinging"))) {
            assertThat(agent.ping("before")).isEqualTo("before");
            agent.hello().sync(1);
            assertThat(agent.ping("after")).isEqualTo("after");
            agent.flush();

            agent.sendBinary(new byte[10]);
            assertThat(agent.refusal()).contains("binary frame");
            await().until(() -> api.get("/clusters/pinging").text("/message").contains("binary frame"));
        }
    }

    @Test
    void anotherProtocolIsRefusedClearly() {
        try (SocketAgent agent = new SocketAgent(server, SocketAgent.tokenFor(server, "newer"))) {
            agent.sendText("{\"type\": \"Greeting\", \"agentVersion\": {\"major\": 9}, \"protocol\": 99}");

            assertThat(agent.refusal()).contains("speaks protocol 99");
            assertThat(api.get("/clusters/newer").text("/message")).contains("speaks protocol 99");
        }
    }

    @Test
    void revokingATokenClosesItsStream() {
        api.put("/clusters/revoked", "");
        JsonNode token = server.issueToken("{\"role\": \"agent\", \"cluster\": \"revoked\"}");
        try (SocketAgent agent =
                new SocketAgent(server, token.get("token").asString()).hello().sync(1)) {
            api.delete("/tokens/" + token.get("id").asString());

            await().until(() -> api.get("/clusters/revoked").text("/message").contains("revoked"));
            assertThat(agent.refusal()).contains("revoked");
        }
    }
}
