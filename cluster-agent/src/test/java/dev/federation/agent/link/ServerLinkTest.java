package dev.federation.agent.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.loop.VirtualLoop;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServerLinkTest implements ServerLink.Handler, Dialer.Socket {
    private final VirtualLoop loop = new VirtualLoop();
    private final List<Dialer.Listener> calls = new ArrayList<>();
    private final List<AgentMessage> sent = new ArrayList<>();
    private final Deque<Runnable> unwritten = new ArrayDeque<>();
    private final List<ServerMessage> heard = new ArrayList<>();
    private final ServerLink link = new ServerLink(loop, calls::add, this);
    private boolean slow;
    private int disconnects;

    @BeforeEach
    void connect() {
        link.dial();
        settle();
        calls.get(0).opened(this);
        calls.get(0).received(new ServerMessage.Welcome("f", "east", Duration.ofSeconds(2)));
        settle();
    }

    @Test
    void aServerThatAnswersHeartbeatsKeepsItsConnection() {
        for (int beat = 0; beat < 30; beat++) {
            loop.advance(Duration.ofSeconds(2));
            calls.get(0).received(new ServerMessage.HeartbeatAck());
        }
        assertThat(disconnects).isZero();
        assertThat(sent).filteredOn(AgentMessage.Heartbeat.class::isInstance).hasSize(30);
    }

    @Test
    void aHalfOpenSocketIsGivenUpAndWhatItSaysLaterIsIgnored() {
        loop.advance(Duration.ofSeconds(7));
        assertThat(disconnects).isZero();
        loop.advance(Duration.ofSeconds(2));
        assertThat(disconnects).isOne();
        assertThat(calls).hasSize(2);

        calls.get(0).received(new ServerMessage.OrdersComplete());
        settle();
        assertThat(heard).hasSize(1);
    }

    @Test
    void theWaitBetweenCallsStaysUnderFiveSeconds() {
        for (int call = 0; call < 20; call++) {
            calls.get(call).received(new ServerMessage.Refused("no"));
            loop.advance(Duration.ofSeconds(5));
            assertThat(calls).hasSize(call + 2);
        }
    }

    @Test
    void agentsThatLoseTheirServerTogetherDoNotCallBackTogether() {
        Set<Instant> times = new HashSet<>();
        for (int agent = 0; agent < 20; agent++) {
            ServerLink other = new ServerLink(loop, call -> times.add(loop.now()), this);
            other.dial();
            other.hangUp("the server went away");
        }
        settle();
        times.clear();

        loop.advance(Duration.ofMillis(100));

        assertThat(times).hasSizeGreaterThan(5);
    }

    @Test
    void aSlowSocketGetsOneDeltaWithTheLatestOfEverything() {
        slow = true;
        link.outbox().open(List.of());
        settle();
        for (int change = 0; change < 1000; change++) {
            link.outbox().put(node("a").key(), node("a"));
            link.outbox().put(node("b").key(), node("b"));
            settle();
        }
        link.outbox().put(node("b").key(), null);
        sent.clear();

        drain();

        assertThat(sent)
                .containsExactly(new AgentMessage.Delta(
                        1, List.of(node("a")), List.of(node("b").key()), List.of()));
    }

    @Test
    void aReportWaitsForTheSnapshotAndForEveryFactBeforeIt() {
        List<Fact> nodes = IntStream.rangeClosed(0, Outbox.FACTS_PER_MESSAGE)
                .<Fact>mapToObj(i -> node("n" + i))
                .toList();
        Report report = new Report.Ended(new AttemptId(new UUID(0, 1), 1), Report.Ending.REMOVED);
        sent.clear();

        link.outbox().open(nodes);
        nodes.forEach(node -> link.outbox().put(node.key(), node));
        link.outbox().put(report);
        settle();

        List<Fact> first = nodes.subList(0, Outbox.FACTS_PER_MESSAGE);
        List<Fact> last = nodes.subList(Outbox.FACTS_PER_MESSAGE, nodes.size());
        assertThat(sent)
                .containsExactly(
                        new AgentMessage.SnapshotChunk(0, false, first),
                        new AgentMessage.SnapshotChunk(1, true, last),
                        new AgentMessage.Delta(1, first, List.of(), List.of()),
                        new AgentMessage.Delta(2, last, List.of(), List.of(report)));
    }

    @Test
    void repliesTakeTurnsWithTheStreamAndTheLatestWins() {
        slow = true;
        sent.clear();
        link.outbox().open(Collections.nCopies(Outbox.FACTS_PER_MESSAGE + 1, node("a")));
        link.reply(1, new AgentReply.KeptnStatus("Pending"));
        link.reply(2, new AgentReply.KeptnStatus("Pending"));
        link.reply(1, new AgentReply.KeptnStatus("Failed"));
        settle();
        drain();

        assertThat(sent).hasSize(4).contains(new AgentMessage.Answer(1, new AgentReply.KeptnStatus("Failed")));
        assertThat(sent.get(0)).isNotInstanceOf(sent.get(1).getClass());
    }

    private static NodeFact node(String name) {
        return new NodeFact(name, Map.of(), List.of(), false, Resources.NONE);
    }

    private void settle() {
        loop.advance(Duration.ZERO);
    }

    private void drain() {
        while (!unwritten.isEmpty()) {
            unwritten.remove().run();
            settle();
        }
    }

    @Override
    public void send(AgentMessage message, Runnable written) {
        sent.add(message);
        if (slow) {
            unwritten.add(written);
        } else {
            written.run();
        }
    }

    @Override
    public void close() {
        unwritten.clear();
    }

    @Override
    public AgentMessage.Hello hello() {
        return new AgentMessage.Hello(Protocol.VERSION, "test", "uid");
    }

    @Override
    public String problem() {
        return null;
    }

    @Override
    public void received(ServerMessage message) {
        heard.add(message);
    }

    @Override
    public void disconnected() {
        disconnects++;
    }
}
