package dev.federation.lab.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.agent.kube.Fabric8KubeApi;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.KubePrograms;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.Command;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** An agent between a real control plane and a scripted server. Each test has its own federation and namespace. */
@ExtendWith(SharedPlanes.class)
abstract class AgentScenario {
    static final ConditionFactory SOON = await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(25));

    final KubeControlPlane plane = SharedPlanes.east();
    final ScriptedServer server = new ScriptedServer();
    final String namespace = "agent-" + server.federationId.substring(0, 8);
    final Fabric8KubeApi member = Fabric8KubeApi.fromKubeconfig(List.of(plane.kubeconfig()), null);

    /** The agent's calls about objects, as in {@code create Pod}. */
    final List<String> calls = new CopyOnWriteArrayList<>();

    /** Stands between the agent and the member. */
    volatile Interceptor interceptor = (call, real) -> real.call();

    private Agent agent;

    interface Interceptor {
        Object around(String call, Callable<Object> real) throws Exception;
    }

    @BeforeAll
    static void oneEmptyNode() {
        SharedPlanes.east().reset();
        SharedPlanes.east().addNode(Machine.named("n1").cpu("100"));
    }

    @BeforeEach
    void startAgent() {
        KubeApi watched = (KubeApi) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, args) -> {
                    Callable<Object> real = () -> {
                        try {
                            return method.invoke(member, args);
                        } catch (InvocationTargetException e) {
                            throw (Exception) e.getCause();
                        }
                    };
                    if (args == null || !(args[0] instanceof ResourceType type)) {
                        return real.call();
                    }
                    if (type.kind().equals("ConfigMap") && !args[1].equals(namespace)) {
                        return real.call(); // Calls for the agent's own ConfigMap are not recorded.
                    }
                    String call = method.getName() + " " + type.kind();
                    if (call.equals("patch Namespace")
                            || (call.equals("dryRun Pod") && args[2].toString().contains("pod-security-probe"))) {
                        // Nor are those for a new namespace's Pod Security label, which belong to no workload.
                        return real.call();
                    }
                    calls.add(call);
                    return interceptor.around(call, real);
                });
        int snapshots = server.snapshots.get();
        agent = new Agent(AgentSettings.of(server.url(), ScriptedServer.TOKEN), watched);
        agent.start();
        SOON.until(() -> server.snapshots.get() > snapshots);
    }

    long putBackCount() {
        return agent.repairCount();
    }

    void stopAgent() {
        agent.close();
    }

    @AfterEach
    void theStreamKeptItsRules() {
        stopAgent();
        member.close();
        server.close();
        plane.kubelet().startPods(false);
        plane.kubelet().confirmDeletions(true);
        assertThat(server.breaches).isEmpty();
    }

    Delegation delegation(String... documents) {
        return new Delegation(new AttemptId(UUID.randomUUID(), 1), 1, namespace, items(documents), Set.of(), List.of());
    }

    Delegation run(String... documents) {
        return run(delegation(documents));
    }

    Delegation run(Delegation delegation) {
        server.order(delegation.attempt(), new ServerMessage.Run(delegation));
        return delegation;
    }

    Delegation revise(Delegation earlier, String... documents) {
        List<ObjectRef> dropped = new ArrayList<>(refs(earlier));
        items(documents).forEach(item -> dropped.remove(item.ref()));
        return run(new Delegation(
                earlier.attempt(), earlier.revision() + 1, namespace, items(documents), earlier.created(), dropped));
    }

    /** The same revision, with these documents under this tenure. */
    Delegation restate(Delegation earlier, Delegation.Tenure tenure, String... documents) {
        List<Delegation.Item> items = items(documents).stream()
                .map(item ->
                        new Delegation.Item(item.ref(), item.digest(), item.document(), List.of(), List.of(), tenure))
                .toList();
        return run(
                new Delegation(earlier.attempt(), earlier.revision(), namespace, items, earlier.created(), List.of()));
    }

    /** Runs the documents, and then repeats the order as the server does once they are applied. */
    Delegation held(String... documents) {
        Delegation first = run(documents);
        progress(first, Report.Progress::applied);
        Delegation held = restate(first, Delegation.Tenure.HELD, documents);
        progress(held, Report.Progress::applied);
        return held;
    }

    /** A new revision, with the tenures that the server gives. */
    Delegation update(Delegation earlier, String... documents) {
        Set<String> digests =
                earlier.objects().stream().map(Delegation.Item::digest).collect(Collectors.toSet());
        List<Delegation.Item> items = items(documents).stream()
                .map(item -> new Delegation.Item(
                        item.ref(),
                        item.digest(),
                        item.document(),
                        List.of(),
                        List.of(),
                        digests.contains(item.digest()) ? Delegation.Tenure.HELD : Delegation.Tenure.REVISED))
                .toList();
        List<ObjectRef> dropped = new ArrayList<>(refs(earlier));
        items.forEach(item -> dropped.remove(item.ref()));
        return run(new Delegation(
                earlier.attempt(), earlier.revision() + 1, namespace, items, earlier.created(), dropped));
    }

    Delegation applied(Delegation delegation) {
        progress(delegation, Report.Progress::applied);
        return delegation;
    }

    /** Waits until all objects that the revision drops are gone. */
    void pruned(Delegation delegation) {
        progress(delegation, report -> report.applied() && !report.droppedRemain());
    }

    Report.Observed event(Delegation delegation, String reason, String part) {
        return awaitReport(
                delegation,
                Report.Observed.class,
                event -> event.reason().equals(reason) && event.message().contains(part));
    }

    /** The same delegation, once the server has stored all of it as created. */
    static Delegation stored(Delegation of) {
        Set<String> digests = of.objects().stream().map(Delegation.Item::digest).collect(Collectors.toSet());
        return new Delegation(of.attempt(), of.revision(), of.namespace(), of.objects(), digests, of.dropped());
    }

    void remove(Delegation delegation) {
        remove(delegation, ServerMessage.Remove.Cause.DELETED);
    }

    void remove(Delegation delegation, ServerMessage.Remove.Cause cause) {
        server.order(
                delegation.attempt(),
                new ServerMessage.Remove(delegation.attempt(), delegation.namespace(), refs(delegation), cause));
    }

    Report.Ending withdraw(Delegation delegation) {
        server.order(delegation.attempt(), new ServerMessage.Withdraw(delegation));
        return ending(delegation);
    }

    Report.Ending ending(Delegation delegation) {
        return awaitReport(delegation, Report.Ended.class, any -> true).ending();
    }

    Report.Progress progress(Delegation delegation, Predicate<Report.Progress> wanted) {
        return awaitReport(
                delegation,
                Report.Progress.class,
                report -> report.revision() == delegation.revision() && wanted.test(report));
    }

    Report.Progress bound(Delegation delegation) {
        return progress(delegation, report -> report.start() == Report.Start.BOUND);
    }

    Report.Refusal refusal(Delegation delegation) {
        return progress(delegation, report -> report.refusal() != null).refusal();
    }

    /** The status of the first runnable. */
    RunnableStatus status(Delegation delegation, Predicate<RunnableStatus> wanted) {
        return progress(delegation, report -> wanted.test(report.runnables().get(0)))
                .runnables()
                .get(0);
    }

    /** The status of the first runnable, once its present document is rolled out. */
    RunnableStatus available(Delegation delegation) {
        return status(
                delegation,
                status -> status.state() == RunnableStatus.State.AVAILABLE
                        && delegation.objects().stream()
                                .anyMatch(item -> item.digest().equals(status.digest())));
    }

    <R extends Report> R awaitReport(Delegation delegation, Class<R> type, Predicate<R> wanted) {
        List<R> matching = new ArrayList<>();
        SOON.untilAsserted(() -> {
            List<Report> all = server.reports.stream()
                    .filter(report -> report.attempt().equals(delegation.attempt()))
                    .toList();
            all.stream().filter(type::isInstance).map(type::cast).filter(wanted).forEach(matching::add);
            assertThat(matching).as("a match among %s", all).isNotEmpty();
        });
        return matching.get(0);
    }

    /** The live object, or a missing node. */
    JsonNode live(String apiVersion, String plural, String name) {
        return member.get(new ResourceType(apiVersion, "", plural), plural.equals("namespaces") ? "" : namespace, name)
                .map(JsonNode.class::cast)
                .orElse(Json.MAPPER.missingNode());
    }

    List<Pod> pods() {
        return plane.pods(namespace);
    }

    /** Creates an object as the cluster's owner would, after the namespace. */
    void createByHand(String yaml) {
        plane.client()
                .resource("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + namespace + "}")
                .serverSideApply();
        plane.client()
                .resource(Manifests.item(yaml).document().toString())
                .inNamespace(namespace)
                .create();
    }

    /** Applies a strategic merge patch, as the cluster's owner would. */
    void edit(String kind, String name, String yaml) {
        kubectl("patch", kind, name, "--patch", Json.MAPPER.writeValueAsString(new Yaml().load(yaml)));
    }

    void kubectl(String... arguments) {
        try {
            List<String> words = new ArrayList<>(List.of(
                    KubePrograms.find(System.getenv(), System.err::println).path("kubectl"),
                    "--kubeconfig=" + plane.kubeconfig(),
                    "--cache-dir=" + plane.kubeconfig().resolveSibling("kubectl-cache"),
                    "--namespace=" + namespace));
            words.addAll(List.of(arguments));
            Command.run(0, Map.of(), words);
        } catch (IOException | KubePrograms.Unavailable e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<Delegation.Item> items(String... documents) {
        return Stream.of(documents).map(Manifests::item).toList();
    }

    private static List<ObjectRef> refs(Delegation delegation) {
        return delegation.objects().stream().map(Delegation.Item::ref).toList();
    }
}
