package dev.federation.agent.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Yamls;
import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.loop.VirtualLoop;
import dev.federation.agent.member.LogQuery;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class AttemptLogsTest {
    private static final AttemptId ATTEMPT = new AttemptId(new UUID(1, 1), 1);
    private static final String RUNNING = "state: {running: {}}";
    private static final String ENDED = "state: {terminated: {exitCode: 0}}";

    private final VirtualLoop loop = new VirtualLoop();
    private final ScriptedLogs kubelet = new ScriptedLogs();
    private final Map<Query, Member.Watcher> watches = new HashMap<>();
    private final Member member = (Member) Proxy.newProxyInstance(
            Member.class.getClassLoader(), new Class<?>[] {Member.class}, (proxy, method, arguments) -> {
                if (method.getName().equals("readLog")) {
                    return kubelet.read((LogQuery) arguments[0], (Member.LogListener) arguments[1]);
                }
                watches.put((Query) arguments[0], (Member.Watcher) arguments[1]);
                return (Member.Watch) () -> {};
            });
    private final Inventory inventory = new Inventory(loop, "fed", (Inventory.Listener) Proxy.newProxyInstance(
            Member.class.getClassLoader(), new Class<?>[] {Inventory.Listener.class}, (proxy, method, all) -> null));

    // What a server would have stored.
    private final List<String> lines = new ArrayList<>();
    private final Map<String, LogPosition> positions = new HashMap<>();
    private Reply.Logs.Progress progress;
    private boolean storing = true;
    private boolean allowed = true;
    private AttemptLogs logs;

    @BeforeEach
    void seeAnEmptyCluster() {
        inventory.watch(member);
        watches.values().forEach(Member.Watcher::listed);
        pass(0);
    }

    @Test
    void aPodIsFollowedFromBeforeItStartsAndIsCompleteOnlyOnceTheWorkIsOver() {
        ask();
        assertThat(progress).isEqualTo(Reply.Logs.Progress.CAUGHT_UP);

        run("p", "one\n");
        kubelet.write("p/main", "no newline");
        pass(1);
        assertThat(lines).containsExactly("p/main one");

        kubelet.end("p/main");
        see(pod("p", ENDED));
        assertThat(lines).containsExactly("p/main one", "p/main no newline");
        assertThat(progress).isEqualTo(Reply.Logs.Progress.CAUGHT_UP);

        run("retry", "again\n");
        logs.conclude();
        pass(1);
        assertThat(progress).isEqualTo(Reply.Logs.Progress.CAUGHT_UP);
        kubelet.end("retry/main");
        see(pod("retry", ENDED));
        assertThat(lines).hasSize(3).endsWith("retry/main again");
        assertThat(progress).isEqualTo(Reply.Logs.Progress.COMPLETE);
        assertThat(kubelet.open).isEmpty();
    }

    @Test
    void initContainersComeFirstAndStandInsAndOtherNamespacesAreLeftOut() {
        kubelet.start("p/init");
        kubelet.start("p/main");
        IntStream.range(0, 5).forEach(i -> kubelet.write("p/init", "i".repeat(9000) + "\n"));
        kubelet.write("p/main", "main\n");
        ObjectNode pod = pod("p", ENDED);
        pod.withObject("/status")
                .set(
                        "initContainerStatuses",
                        Yamls.tree("{a: [{name: init, " + ENDED + "}]}").get("a"));
        ObjectNode standIn = pod("stand-in", RUNNING);
        standIn.withObject("/metadata/labels").put(Marks.STAND_IN, "true");
        ObjectNode elsewhere = pod("elsewhere", RUNNING);
        elsewhere.withObject("/metadata").put("namespace", "other");
        Stream.of(pod, standIn, elsewhere).forEach(this::see);

        ask();

        assertThat(lines).hasSize(6).endsWith("p/main main");
    }

    @Test
    void itResumesAfterABrokenStreamAndAfterARestartOfEitherSide() {
        ask();
        run("p", "1\n");
        pass(60);
        kubelet.write("p/main", "2\n");
        kubelet.breakConnections();
        kubelet.write("p/main", "3\n");
        pass(1);
        storing = false;
        kubelet.write("p/main", "4\n");
        pass(1);
        logs.close();
        assertThat(kubelet.open).isEmpty();
        kubelet.write("p/main", "5\n");

        storing = true;
        ask();

        assertThat(lines).containsExactly("p/main 1", "p/main 2", "p/main 3", "p/main 4", "p/main 5");
    }

    @Test
    void aRestartedContainerIsReadRunAfterRunAndWhatTheNodeHasLostIsMarked() {
        ask();
        run("p", "run 0\n");
        logs.close();
        kubelet.write("p/main", "end of run 0\n");
        restart(1);
        ask();
        assertThat(lines).containsExactly("p/main run 0", "p/main end of run 0", "p/main run 1");

        logs.close();
        lines.clear();
        restart(2);
        restart(3);
        ask();
        logs.close();
        kubelet.rotate("p/main");
        kubelet.write("p/main", "later\n");
        ask();
        assertThat(lines)
                .containsExactly(
                        "p/main [federation] the node no longer has the log of 1 earlier run(s)",
                        "p/main run 2",
                        "p/main run 3",
                        "p/main [federation] lines may be missing here: the node has rotated the log",
                        "p/main later");
    }

    @Test
    void aFloodIsReadOnlyAsFastAsItIsStored() {
        ask();
        run("p", "first\n");
        storing = false;
        IntStream.range(0, 5000).forEach(i -> kubelet.write("p/main", i + "x".repeat(1000) + "\n"));
        pass(600);
        assertThat(kubelet.bytesServed).isLessThan(3L * Batch.FULL_BYTES);

        storing = true;
        logs.more();
        pass(1);
        assertThat(lines).hasSize(5001).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"failing, no such node", "hanging, no answer within 5s", "forbidden, does not allow the namespace ci"})
    void aLogThatCannotBeReadSaysWhyOnceAndHoldsNothingUp(String trouble, String why) {
        kubelet.failure = trouble.equals("failing") ? new MemberException(500, "", "no such node") : null;
        kubelet.hanging = trouble.equals("hanging");
        allowed = !trouble.equals("forbidden");
        ask();
        run("p", "never seen\n");
        pass(20);
        assertThat(progress).isEqualTo(Reply.Logs.Progress.CAUGHT_UP);

        logs.close();
        see(pod("p", ENDED));
        ask();
        logs.conclude();
        pass(5);

        assertThat(progress).isEqualTo(Reply.Logs.Progress.COMPLETE);
        assertThat(lines).singleElement().asString().contains("[federation] the log cannot be read: ", why);
    }

    @Test
    void aDeletedPodIsMarkedOnlyIfItsLastWordsMayBeLost() {
        ask();
        run("heard", "hello\n");
        run("missed", "hello\n");
        kubelet.write("heard/main", "bye");
        kubelet.end("heard/main");
        pods().deleted(pod("heard", RUNNING));
        pass(1);
        logs.close();
        pods().deleted(pod("missed", RUNNING));
        pods().broken("the API server is away");
        pass(1);
        ask();
        logs.conclude();
        pass(60);
        assertThat(lines).containsExactly("heard/main hello", "missed/main hello", "heard/main bye");

        pods().listed();
        pass(2);
        assertThat(lines).hasSize(4).endsWith("missed/main [federation] the log may be incomplete: its pod is gone");
        assertThat(positions).isEmpty();
        assertThat(progress).isEqualTo(Reply.Logs.Progress.COMPLETE);
    }

    @Test
    void containersBeyondTheLimitArePolledAndThoseThatNeverEndAreCutOff() {
        ask();
        int pods = AttemptLogs.MAX_FOLLOWS + 10;
        IntStream.range(0, pods).forEach(i -> run("p" + i, "one\n"));
        IntStream.range(0, pods).forEach(i -> kubelet.write("p" + i + "/main", "two\n"));
        pass(ContainerLog.POLL_EVERY.toSeconds() + 1);
        assertThat(lines).hasSize(2 * pods);
        assertThat(kubelet.open).hasSize(AttemptLogs.MAX_FOLLOWS);

        logs.conclude();
        pass(AttemptLogs.LAST_WORDS.toSeconds() + 2);
        assertThat(progress).isEqualTo(Reply.Logs.Progress.COMPLETE);
        assertThat(lines).hasSize(3 * pods).last().asString().endsWith("still running when its log was closed");
    }

    private void ask() {
        progress = null;
        logs = new LogSource(loop, member, namespace -> allowed, () -> inventory)
                .follow(new Request.FollowLogs(ATTEMPT, "ci", List.copyOf(positions.values())), this::store);
        pass(1);
    }

    private void store(Reply any) {
        Reply.Logs reply = (Reply.Logs) any;
        progress = reply.progress();
        reply.texts()
                .forEach(text -> new String(text.bytes(), StandardCharsets.UTF_8)
                        .lines()
                        .forEach(line -> lines.add(text.pod() + "/" + text.container() + " " + line)));
        reply.positions().forEach(position -> positions.put(position.podUid() + position.container(), position));
        positions.values().removeIf(position -> position.state() == LogPosition.State.GONE);
        if (storing) {
            loop.post(logs::more);
        }
    }

    private void run(String pod, String text) {
        kubelet.start(pod + "/main");
        kubelet.write(pod + "/main", text);
        see(pod(pod, RUNNING));
    }

    private void restart(int count) {
        kubelet.end("p/main");
        kubelet.start("p/main");
        kubelet.write("p/main", "run " + count + "\n");
        see(pod("p", RUNNING + ", restartCount: " + count));
    }

    private void see(ObjectNode pod) {
        pods().changed(pod);
        pass(0);
    }

    private Member.Watcher pods() {
        return watches.get(Query.all(ResourceType.POD));
    }

    private void pass(long seconds) {
        loop.advance(Duration.ofSeconds(seconds));
    }

    private static ObjectNode pod(String name, String status) {
        ObjectNode pod = Yamls.tree("{metadata: {name: %s, uid: uid-%s, namespace: ci}, ".formatted(name, name)
                + "status: {containerStatuses: [{name: main, %s}]}}".formatted(status));
        pod.withObject("/metadata/labels")
                .put(Marks.FEDERATION, "fed")
                .put(Marks.WORKLOAD, ATTEMPT.workload().toString())
                .put(Marks.ATTEMPT, "1");
        return pod;
    }
}
