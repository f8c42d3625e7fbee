package dev.federation.agent.logs;

import dev.federation.agent.Yamls;
import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.PodLogQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.loop.VirtualLoop;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.LogPosition;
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
    final Map<ListQuery, KubeApi.Watcher> watches = new HashMap<>();
    final KubeApi kubeApi = (KubeApi) Proxy.newProxyInstance(
            KubeApi.class.getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, arguments) -> {
                if (method.getName().equals("readLog")) {
                    return kubelet.read((PodLogQuery) arguments[0], (KubeApi.LogListener) arguments[1]);
                }
                watches.put((ListQuery) arguments[0], (KubeApi.Watcher) arguments[1]);
                return (KubeApi.Watch) () -> {};
            });
    final ClusterCache cache = new ClusterCache(loop, "fed", (ClusterCache.Listener) Proxy.newProxyInstance(
            KubeApi.class.getClassLoader(),
            new Class<?>[] {ClusterCache.Listener.class},
            (proxy, method, all) -> null));

    // What a server would have stored.
    final List<String> lines = new ArrayList<>();
    final Map<String, LogPosition> positions = new HashMap<>();
    AgentReply.Logs.Progress progress;
    boolean storing = true;
    boolean allowed = true;
    List<String> ran = List.of();
    AttemptLogReader logs;

    @BeforeEach
    void seeAnEmptyCluster() {
        cache.watch(kubeApi);
        watches.values().forEach(KubeApi.Watcher::listed);
        pass(0);
    }

    void ask() {
        progress = null;
        logs = new LogReaderFactory(loop, kubeApi, namespace -> allowed, () -> cache)
                .follow(new AgentRequest.FollowLogs(ATTEMPT, "ci", List.copyOf(positions.values()), ran), this::store);
        pass(1);
    }

    void store(AgentReply any) {
        AgentReply.Logs reply = (AgentReply.Logs) any;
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

    KubeApi.Watcher pods() {
        return watches.get(ListQuery.all(ResourceType.POD));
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
