package dev.federation.agent.log;

import dev.federation.agent.Yamls;
import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.loop.VirtualLoop;
import dev.federation.agent.member.LogQuery;
import dev.federation.agent.member.Member;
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
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.node.ObjectNode;

/** One attempt's logs, between a scripted kubelet and a server that stores what it is sent. */
abstract class LogScenario {
    static final AttemptId ATTEMPT = new AttemptId(new UUID(1, 1), 1);
    static final String RUNNING = "state: {running: {}}";
    static final String ENDED = "state: {terminated: {exitCode: 0}}";

    final VirtualLoop loop = new VirtualLoop();
    final ScriptedLogs kubelet = new ScriptedLogs();
    final Map<Query, Member.Watcher> watches = new HashMap<>();
    final Member member = (Member) Proxy.newProxyInstance(
            Member.class.getClassLoader(), new Class<?>[] {Member.class}, (proxy, method, arguments) -> {
                if (method.getName().equals("readLog")) {
                    return kubelet.read((LogQuery) arguments[0], (Member.LogListener) arguments[1]);
                }
                watches.put((Query) arguments[0], (Member.Watcher) arguments[1]);
                return (Member.Watch) () -> {};
            });
    final Inventory inventory = new Inventory(loop, "fed", (Inventory.Listener) Proxy.newProxyInstance(
            Member.class.getClassLoader(), new Class<?>[] {Inventory.Listener.class}, (proxy, method, all) -> null));

    // What a server would have stored.
    final List<String> lines = new ArrayList<>();
    final Map<String, LogPosition> positions = new HashMap<>();
    Reply.Logs.Progress progress;
    boolean storing = true;
    boolean allowed = true;
    List<String> ran = List.of();
    AttemptLogs logs;

    @BeforeEach
    void seeAnEmptyCluster() {
        inventory.watch(member);
        watches.values().forEach(Member.Watcher::listed);
        pass(0);
    }

    void ask() {
        progress = null;
        logs = new LogSource(loop, member, namespace -> allowed, () -> inventory)
                .follow(new Request.FollowLogs(ATTEMPT, "ci", List.copyOf(positions.values()), ran), this::store);
        pass(1);
    }

    void store(Reply any) {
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

    void run(String pod, String text) {
        kubelet.start(pod + "/main");
        kubelet.write(pod + "/main", text);
        see(pod(pod, RUNNING));
    }

    void restart(int count) {
        kubelet.end("p/main");
        kubelet.start("p/main");
        kubelet.write("p/main", "run " + count + "\n");
        see(pod("p", RUNNING + ", restartCount: " + count));
    }

    void see(ObjectNode pod) {
        pods().changed(pod);
        pass(0);
    }

    Member.Watcher pods() {
        return watches.get(Query.all(ResourceType.POD));
    }

    void pass(long seconds) {
        loop.advance(Duration.ofSeconds(seconds));
    }

    static ObjectNode pod(String name, String status) {
        return marked(name, "status: {containerStatuses: [{name: main, %s}]}".formatted(status));
    }

    static ObjectNode marked(String name, String fields) {
        ObjectNode pod =
                Yamls.tree("{metadata: {name: %s, uid: uid-%s, namespace: ci}, %s}".formatted(name, name, fields));
        pod.withObject("/metadata/labels")
                .put(Marks.FEDERATION, "fed")
                .put(Marks.WORKLOAD, ATTEMPT.workload().toString())
                .put(Marks.ATTEMPT, "1");
        return pod;
    }
}
