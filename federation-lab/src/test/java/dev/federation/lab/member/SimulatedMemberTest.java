package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.PodLogQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.RunnableKind;
import dev.federation.lab.kube.Machine;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.node.ObjectNode;

class SimulatedMemberTest {
    private static final Duration RUN_TIME = Duration.ofMinutes(1);
    private static final ResourceType JOB = ResourceType.of(RunnableKind.JOB);
    private static final ResourceType DEPLOYMENT = ResourceType.of(RunnableKind.DEPLOYMENT);
    private static final String TEMPLATE = """
            template: {spec: {restartPolicy: %s, containers: [
              {name: main, command: [sh, -c, %s], resources: {requests: {cpu: 1}}}]}}""";

    private final VirtualTime time = new VirtualTime();
    private final SimulatedMember member = new SimulatedMember("sim-test", time, RUN_TIME);

    @BeforeEach
    void addANode() {
        member.addNode(Machine.named("sim-1").cpu("2"));
    }

    @Test
    void itsNodesSayThatTheyAreSimulated() {
        assertThat(member.get(new ResourceType("v1", "Node", "nodes"), "", "sim-1")
                        .orElseThrow()
                        .at("/metadata/labels")
                        .path(SimulatedMember.LABEL)
                        .asString())
                .isEqualTo("true");
    }

    @Test
    void aJobRunsItsPodsAsRoomAllows() {
        create(JOB, "completions: 3, parallelism: 3, " + TEMPLATE.formatted("Never", "date"));
        assertThat(pods()).extracting(ObjectTrees::phase).containsExactly("Running", "Running", "Pending");

        time.pass(RUN_TIME);
        assertThat(pods()).extracting(ObjectTrees::phase).containsExactly("Succeeded", "Succeeded", "Running");

        time.pass(RUN_TIME);
        assertThat(stored(JOB).at("/status/conditions/0/type").asString()).isEqualTo("Complete");
    }

    @Test
    void aLimitStandsInForAMissingRequest() {
        create(JOB, TEMPLATE.formatted("Never", "date").replace("{cpu: 1}", "{cpu: 1}, limits: {cpu: 2, memory: 1Gi}"));

        assertThat(pods().get(0).at("/spec/containers/0/resources/requests"))
                .hasToString("{\"cpu\":1,\"memory\":\"1Gi\"}");
    }

    @Test
    void aJobFailsWithTheExitCodeInItsCommandOnceItsRetriesAreSpent() {
        create(JOB, "backoffLimit: 1, " + TEMPLATE.formatted("Never", "exit 3"));

        time.pass(RUN_TIME.multipliedBy(5));

        assertThat(pods())
                .extracting(pod -> pod.at("/status/containerStatuses/0/state/terminated/exitCode")
                        .asInt())
                .containsExactly(3, 3);
        assertThat(stored(JOB).at("/status/conditions/0/reason").asString()).isEqualTo("BackoffLimitExceeded");
    }

    @Test
    void aFollowedLogHasWhatTheCommandEchoesAndEndsWithItsPod() {
        create(JOB, TEMPLATE.formatted("Never", "'echo hello; date'"));
        ObjectNode pod = pods().get(0);
        List<String> heard = new ArrayList<>();
        KubeApi.LogStream log = member.readLog(
                new PodLogQuery(ObjectTrees.namespace(pod), ObjectTrees.name(pod), "main", null, false, true),
                new KubeApi.LogListener() {
                    @Override
                    public void opened() {}

                    @Override
                    public void received(byte[] bytes) {
                        heard.add(new String(bytes, StandardCharsets.UTF_8));
                    }

                    @Override
                    public void ended(KubeApiException failure) {
                        heard.add("ended with " + failure);
                    }
                });
        log.more();
        log.more();
        time.pass(RUN_TIME.dividedBy(2));
        assertThat(heard).singleElement().asString().contains("simulated").endsWith("Z hello\n");

        time.pass(RUN_TIME);
        assertThat(heard).hasSize(2).endsWith("ended with null");
    }

    @Test
    void aPodWaitsForANodeThatItToleratesAndFits() {
        create(DEPLOYMENT, "replicas: 3, " + TEMPLATE.formatted("Always", "serve"));
        member.addNode(Machine.named("sim-2").taint("team", "search", "NoSchedule"));
        time.pass(Duration.ZERO);
        assertThat(stored(DEPLOYMENT).at("/status/readyReplicas").asInt()).isEqualTo(2);

        member.addNode(Machine.named("sim-3"));
        time.pass(Duration.ZERO);

        assertThat(pods()).extracting(ObjectTrees::node).containsExactly("sim-1", "sim-1", "sim-3");
    }

    @Test
    void aNewTemplateReplacesADeploymentsPods() {
        create(DEPLOYMENT, "replicas: 2, strategy: {type: Recreate}, " + TEMPLATE.formatted("Always", "old"));

        member.patch(DEPLOYMENT, "default", "it", yaml("spec: {" + TEMPLATE.formatted("Always", "new") + "}"));
        time.pass(Duration.ZERO);

        assertThat(pods())
                .extracting(pod -> pod.at("/spec/containers/0/command/2").asString())
                .containsExactly("new", "new");
        assertThat(stored(DEPLOYMENT).at("/status/observedGeneration").asInt()).isEqualTo(2);
        assertThat(stored(DEPLOYMENT).at("/status/availableReplicas").asInt()).isEqualTo(2);
    }

    @Test
    void aRollingUpdateNeverDropsBelowTheWantedReadyPods() {
        member.addNode(Machine.named("sim-2").cpu("2"));
        create(DEPLOYMENT, "replicas: 3, " + TEMPLATE.formatted("Always", "old"));
        List<Long> ready = new ArrayList<>();
        member.observe((object, gone) -> ready.add(pods().stream()
                .filter(pod -> ObjectTrees.ready(pod) && !ObjectTrees.terminating(pod))
                .count()));

        member.patch(DEPLOYMENT, "default", "it", yaml("spec: {" + TEMPLATE.formatted("Always", "new") + "}"));
        time.pass(Duration.ZERO);

        assertThat(ready).containsOnly(3L, 4L);
        assertThat(stored(DEPLOYMENT).at("/status/updatedReplicas").asInt()).isEqualTo(3);
        assertThat(pods()).hasSize(3);
    }

    @Test
    void aDaemonSetFollowsNewNodes() {
        create(ResourceType.of(RunnableKind.DAEMON_SET), TEMPLATE.formatted("Always", "serve"));

        member.addNode(Machine.named("sim-2"));
        time.pass(Duration.ZERO);

        assertThat(pods()).extracting(ObjectTrees::node).containsExactly("sim-1", "sim-2");
    }

    @ParameterizedTest
    @CsvSource({"BACKGROUND, 0", "ORPHAN, 1"})
    void aDeletedControllersPodsGoUnlessTheyAreOrphaned(KubeApi.Propagation propagation, int left) {
        create(JOB, TEMPLATE.formatted("Never", "date"));

        member.delete(JOB, "default", "it", new KubeApi.Deletion(ObjectTrees.uid(stored(JOB)), null, propagation));
        time.pass(Duration.ZERO);

        assertThat(pods()).hasSize(left);
    }

    @Test
    void aWatcherSeesADeletedPodGoOnlyWithItsFinalizer() {
        ObjectNode pod = member.create(
                ResourceType.POD,
                "default",
                yaml("{metadata: {name: it, finalizers: [a/b]}, spec: {containers: [{name: main}]}}"));
        List<String> heard = new ArrayList<>();
        member.watch(ListQuery.all(ResourceType.POD), recorder(heard));
        time.pass(Duration.ZERO);
        member.delete(
                ResourceType.POD,
                "default",
                "it",
                new KubeApi.Deletion(ObjectTrees.uid(pod), null, KubeApi.Propagation.BACKGROUND));
        time.pass(Duration.ZERO);
        assertThat(heard).startsWith("listing", "Pending", "listed").endsWith("Running", "Failed");

        member.patch(ResourceType.POD, "default", "it", yaml("metadata: {finalizers: null}"));
        time.pass(Duration.ZERO);

        assertThat(heard).endsWith("Failed", "deleted");
    }

    @Test
    void writesAreRefusedAsAnApiServerWouldRefuseThem() {
        ObjectNode named = yaml("metadata: {name: default}");
        ResourceType type = ResourceType.SERVICE_ACCOUNT;

        assertRefused(409, () -> member.create(type, "default", named));
        assertRefused(404, () -> member.create(type, "missing", named));
        assertRefused(409, () -> member.patch(type, "default", "default", yaml("metadata: {resourceVersion: '0'}")));
        assertRefused(
                409,
                () -> member.delete(
                        type,
                        "default",
                        "default",
                        new KubeApi.Deletion("another", null, KubeApi.Propagation.BACKGROUND)));
    }

    private void create(ResourceType type, String spec) {
        member.create(type, "default", yaml("{metadata: {name: it}, spec: {" + spec + "}}"));
        time.pass(Duration.ZERO);
    }

    private ObjectNode stored(ResourceType type) {
        return member.get(type, "default", "it").orElseThrow();
    }

    private List<ObjectNode> pods() {
        return member.list(ListQuery.all(ResourceType.POD));
    }

    private static void assertRefused(int code, Runnable write) {
        assertThatThrownBy(write::run)
                .isInstanceOfSatisfying(
                        KubeApiException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    private static ObjectNode yaml(String text) {
        return ObjectTrees.of(new Yaml().<Map<String, Object>>load(text));
    }

    private static KubeApi.Watcher recorder(List<String> heard) {
        return new KubeApi.Watcher() {
            @Override
            public void listing() {
                heard.add("listing");
            }

            @Override
            public void listed() {
                heard.add("listed");
            }

            @Override
            public void changed(ObjectNode object) {
                heard.add(ObjectTrees.phase(object));
            }

            @Override
            public void deleted(ObjectNode object) {
                heard.add("deleted");
            }

            @Override
            public void broken(String problem) {
                heard.add(problem);
            }
        };
    }
}
