package dev.federation.lab.member;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.lab.kube.Machine;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.node.ObjectNode;

/** The real agent with one service in a simulated member, on virtual time. */
abstract class ServiceScenario {
    static final AttemptId ATTEMPT = new AttemptId(new UUID(0, 1), 1);
    static final ResourceType DEPLOYMENT = ResourceType.of(RunnableKind.DEPLOYMENT);

    final VirtualTime time = new VirtualTime();
    final SimulatedMember member = new SimulatedMember("sim", time, Duration.ofHours(1));

    /** The agent's calls about objects, as in {@code patch Deployment}. */
    final List<String> calls = new ArrayList<>();

    /** Called before each of the agent's calls, and may fail it. */
    Consumer<String> gate = call -> {};

    boolean forbidsWatches;

    /** While set, the watches show nothing new. */
    boolean watchesLag;

    final VirtualAgent agent = new VirtualAgent(time, gated());

    @BeforeEach
    void start() {
        member.addNode(Machine.named("sim-1").cpu("100"));
        agent.start();
    }

    static String deployment(int replicas, String command) {
        return """
                {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d,
                 progressDeadlineSeconds: 60, template: {spec: {containers: [{name: main, command: [%s]}]}}}}
                """.formatted(replicas, command);
    }

    static String configMap(String data) {
        return "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {%s}}".formatted(data);
    }

    static ObjectNode yaml(String text) {
        return ObjectTrees.of(new Yaml().<Map<String, Object>>load(text));
    }

    void run(int revision, Delegation.Tenure tenure, String... documents) {
        run(ATTEMPT, revision, tenure, documents);
    }

    void run(AttemptId attempt, int revision, Delegation.Tenure tenure, String... documents) {
        List<Delegation.Item> items = new ArrayList<>();
        for (String text : documents) {
            ObjectNode document = yaml(text);
            ObjectRef ref = new ObjectRef(
                    document.path("apiVersion").asString(),
                    document.path("kind").asString(),
                    ObjectTrees.name(document));
            String digest = UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8))
                    .toString();
            items.add(new Delegation.Item(ref, digest, document, List.of(), List.of(), tenure));
        }
        agent.reports.clear();
        agent.order(
                attempt,
                new ServerMessage.Run(new Delegation(attempt, revision, "default", items, Set.of(), List.of())));
    }

    /** The progress reports since the last order. */
    List<Report.Progress> progress() {
        return agent.reports.stream()
                .filter(Report.Progress.class::isInstance)
                .map(Report.Progress.class::cast)
                .toList();
    }

    /** The last reported status of the first runnable. */
    RunnableStatus status() {
        return progress().get(progress().size() - 1).runnables().get(0);
    }

    ObjectNode web() {
        return member.get(DEPLOYMENT, "default", "web").orElseThrow();
    }

    private KubeApi gated() {
        return (KubeApi) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, args) -> {
                    Object subject = args == null ? null : args[0] instanceof ListQuery query ? query.type() : args[0];
                    if (subject instanceof ResourceType type) {
                        String call = method.getName() + " " + type.kind();
                        calls.add(call);
                        gate.accept(call);
                    }
                    if (forbidsWatches && method.getName().equals("watch")) {
                        time.after(Duration.ZERO, () -> ((KubeApi.Watcher) args[1]).broken("cannot watch: forbidden"));
                        return (KubeApi.Watch) () -> {};
                    }
                    if (method.getName().equals("watch")) {
                        args[1] = lagging((KubeApi.Watcher) args[1]);
                    }
                    try {
                        return method.invoke(member, args);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private Object lagging(KubeApi.Watcher watcher) {
        return Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {KubeApi.Watcher.class},
                (proxy, method, args) -> watchesLag ? null : method.invoke(watcher, args));
    }
}
