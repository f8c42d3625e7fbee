package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.node.RealNode;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** {@link RealContainersIT} runs these side by side in one cluster, each in a namespace of its own. */
class RealContainerCases {
    private static final AtomicInteger CASES = new AtomicInteger();
    /** The first process of a container takes no signal that it has no handler for. */
    private static final String WAIT = "trap 'echo stopping; exit 143' TERM; echo waiting; sleep 600 & wait";

    private static final String UNTIL_LET_GO = "until [ -e /go ]; do sleep 0.2; done";

    private static RealCluster cluster;
    private static KubernetesClient member;

    private final String namespace = "case-" + CASES.incrementAndGet();
    private Pipeline pipeline;

    @BeforeAll
    static void startTheCluster() throws Exception {
        cluster = RealCluster.start();
        member = cluster.plane().client();
    }

    @BeforeEach
    void becomeAPipeline(@TempDir Path directory) {
        pipeline = Pipeline.of(cluster.admin(), namespace, directory);
    }

    @Test
    void aJobPrintsAndExitsWith3AndItsLogsOutliveIt() throws IOException {
        Pipeline.Step run = pipeline.run(job("echo compiling; echo 'no such file' >&2; exit 3"));

        // The runtime reads the two streams apart, so their order is its own.
        assertThat(run.awaitExit(3).lines()).containsExactlyInAnyOrder("compiling", "no such file");
        awaitCleanUp();
        assertThat(logs()).isEqualTo(run.printed());
    }

    @Test
    void twoRunsOfOneFileEachMountTheirOwnConfigMap() throws IOException {
        String file = job("cat /settings/colour; " + UNTIL_LET_GO) + """
                          volumeMounts: [{name: settings, mountPath: /settings}]
                      volumes: [{name: settings, configMap: {name: settings}}]
                ---
                apiVersion: v1
                kind: ConfigMap
                metadata: {name: settings}
                data: {colour: "COLOUR\\n"}
                """;
        Pipeline.Step red = pipeline.run(file.replace("COLOUR", "red"));
        Pipeline.Step blue = pipeline.run(file.replace("COLOUR", "blue"));

        eventually().until(() -> !red.printed().isEmpty() && !blue.printed().isEmpty());
        assertThat(pods()).extracting(pod -> pod.getStatus().getPhase()).containsExactly("Running", "Running");
        pods().forEach(this::letGo);

        assertThat(red.awaitExit(0)).isEqualTo("red\n");
        assertThat(blue.awaitExit(0)).isEqualTo("blue\n");
        awaitCleanUp();
    }

    @Test
    void fiftyMegabytesReachAFollowerWholeAndTheirEndIsStored() throws IOException {
        int lines = 500_000;
        String padding = "x".repeat(92);
        IntFunction<String> line = number -> (1_000_000 + number) + padding;
        Pipeline.Step run = pipeline.run(
                job("seq 1000000 %d | sed 's/$/%s/'; %s".formatted(999_999 + lines, padding, UNTIL_LET_GO)));
        // At an exit, containerd may drop what is still in the pipe. This waits for the node, not for the follower.
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(lastLineOnTheNode()).isEqualTo(line.apply(lines - 1)));
        pods().forEach(this::letGo);

        List<String> followed = run.awaitExit(0).lines().toList();
        for (int i = 0; i < followed.size(); i++) {
            assertThat(followed.get(i)).isEqualTo(line.apply(i));
        }
        assertThat(followed.size()).isEqualTo(lines);

        awaitCleanUp();
        List<String> stored = logs().lines().toList();
        assertThat(stored.size()).isBetween(1_000, lines / 2);
        assertThat(stored.get(0)).contains("the log is cut here: " + (lines - stored.size() + 1) + " earlier");
        for (int fromEnd = 1; fromEnd < stored.size(); fromEnd++) {
            assertThat(stored.get(stored.size() - fromEnd)).isEqualTo(line.apply(lines - fromEnd));
        }
    }

    @Test
    void anImageThatCannotBePulledShowsInTheReason() {
        submit(job("true").replace(RealNode.IMAGE, "127.0.0.1:1/missing:1"));

        assertThat(awaitReason("ImagePullBackOff")).contains("127.0.0.1:1/missing:1");
    }

    @Test
    void aContainerThatOutgrowsItsMemoryShowsAsOomKilled() throws IOException {
        // It waits first, since containerd starts to watch for the kill only once the container runs.
        Pipeline.Step run = pipeline.run(job("echo growing; " + UNTIL_LET_GO + "; exec tail /dev/zero")
                + "          resources: {limits: {memory: 32Mi}}\n");
        eventually().until(() -> !run.printed().isEmpty());
        pods().forEach(this::letGo);

        assertThat(run.awaitExit(137)).isEqualTo("growing\n");
        assertThat(awaitReason("OOMKilled")).contains("container main", "137");
    }

    @Test
    void aCrashLoopShowsWithItsExitCode() throws IOException {
        submit(job("echo crashing; exit 7")
                .replace("restartPolicy: Never", "restartPolicy: OnFailure")
                .replace("backoffLimit: 0", "backoffLimit: 100"));

        assertThat(awaitReason("CrashLoopBackOff")).contains("container main", "exited with 7");
        assertThat(logs()).contains("crashing");
    }

    @Test
    void aJobThatHitsItsDeadlineSaysSoAndKeepsItsLogs() throws IOException {
        submit(job(WAIT).replace("backoffLimit: 0", "activeDeadlineSeconds: 3600"));
        // The deadline counts from the Job's start, so a short one could pass before the container has started.
        eventually()
                .untilAsserted(() -> assertThat(pods())
                        .extracting(pod -> pod.getStatus().getPhase())
                        .containsExactly("Running"));
        member.batch()
                .v1()
                .jobs()
                .inNamespace(namespace)
                .withName("build")
                .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"activeDeadlineSeconds\": 1}}");

        assertThat(awaitReason("DeadlineExceeded")).contains("deadline");
        awaitCleanUp();
        assertThat(logs()).isEqualTo("waiting\nstopping\n");
    }

    @Test
    void anEvictedJobFailsThoughItsContainerExitsWithZeroOnSigterm() throws IOException {
        Pipeline.Step run = pipeline.run(
                job(WAIT.replace("exit 143", "exit 0")).replace("backoffLimit: 0", "podReplacementPolicy: Failed"));
        eventually().until(run::printed, "waiting\n"::equals);

        member.pods().resource(pods().get(0)).evict();

        assertThat(run.awaitExit(1)).isEqualTo("waiting\nstopping\n");
        assertThat(awaitReason("Evicted")).contains("Eviction API");
        assertThat(workload().hasNonNull("exitCode")).isFalse();
    }

    @Test
    void aPodThatIsDeletedFailsThoughItsContainerExitsWithZeroOnSigterm() throws IOException {
        Pipeline.Step run = pipeline.run("""
                apiVersion: v1
                kind: Pod
                metadata: {name: task}
                spec:
                  restartPolicy: Never
                  containers: [{name: main, image: %s, command: [sh, -c, "%s"]}]
                """.formatted(RealNode.IMAGE, WAIT.replace("exit 143", "exit 0")));
        eventually().until(run::printed, "waiting\n"::equals);

        member.pods().resource(pods().get(0)).delete();

        // The kubelet may delete the pod before the agent has confirmed the log's end. The log then says so.
        assertThat(run.awaitExit(1))
                .isIn(
                        "waiting\nstopping\n",
                        "waiting\nstopping\n[federation] the log may be incomplete: its pod is gone\n");
        assertThat(awaitReason("Vanished")).contains("was deleted");
    }

    @Test
    void sigtermCancelsTheRunStopsItsContainerAndKeepsItsLogs() throws IOException {
        Pipeline.Step run = pipeline.run(job(WAIT));
        eventually().until(run::printed, "waiting\n"::equals);

        run.command().process().destroy();

        run.awaitExit(143);
        awaitReason("Cancelled");
        awaitCleanUp();
        assertThat(logs()).isEqualTo("waiting\nstopping\n");
    }

    @Test
    void aCandidateRunsInTheRoomThatARealStandInHeld() throws IOException {
        Pipeline.Step run = pipeline.run(job("echo raced") + """
                ---
                apiVersion: federation.dev/v1
                kind: Placement
                spec: {candidates: 1}
                """);

        assertThat(run.awaitExit(0)).isEqualTo("raced\n");
        awaitCleanUp();
        assertThat(member.v1().events().inNamespace(namespace).list().getItems())
                .filteredOn(event -> event.getInvolvedObject().getName().startsWith("stand-in-"))
                .extracting(Event::getReason)
                .contains("Scheduled");
    }

    private static String job(String script) {
        return """
                apiVersion: batch/v1
                kind: Job
                metadata: {name: build}
                spec:
                  backoffLimit: 0
                  template:
                    spec:
                      restartPolicy: Never
                      containers:
                        - name: main
                          image: %s
                          command: [sh, -c]
                          args:
                            - |
                              %s
                """.formatted(RealNode.IMAGE, script);
    }

    private void submit(String manifest) {
        pipeline.api()
                .put("/namespaces/" + namespace + "/workloads/build", manifest)
                .expect(201);
    }

    /** The namespace's only one. */
    private JsonNode workload() {
        JsonNode all = pipeline.api()
                .get("/namespaces/" + namespace + "/workloads")
                .expect(200)
                .path("items");
        assertThat(all).hasSize(1);
        return all.path(0);
    }

    private String logs() throws IOException {
        return pipeline.fedctl("logs", workload().path("name").asString()).awaitExit(0);
    }

    private List<Pod> pods() {
        return cluster.plane().pods(namespace);
    }

    private String lastLineOnTheNode() {
        return member.pods().resource(pods().get(0)).tailingLines(1).getLog().strip();
    }

    private void letGo(Pod pod) {
        try (ExecWatch touch = member.pods().resource(pod).redirectingOutput().exec("touch", "/go")) {
            touch.exitCode().join();
        }
    }

    /** Returns the message that goes with it. */
    private String awaitReason(String reason) {
        return eventually()
                .until(
                        this::workload,
                        workload -> workload.path("reason").asString("").equals(reason))
                .path("message")
                .asString();
    }

    /** The kubelet lets a pod go only once its containers have stopped. */
    private void awaitCleanUp() {
        eventually().untilAsserted(() -> {
            assertThat(member.batch().v1().jobs().inNamespace(namespace).list().getItems())
                    .isEmpty();
            assertThat(pods()).isEmpty();
            assertThat(member.configMaps().inNamespace(namespace).list().getItems())
                    .extracting(map -> map.getMetadata().getName())
                    .containsExactly("kube-root-ca.crt");
        });
    }

    /** Longer than elsewhere, since all the cases and their JVMs start at once. */
    private static ConditionFactory eventually() {
        return Fleet.eventually().pollInterval(Duration.ofMillis(500)).atMost(Duration.ofMinutes(3));
    }
}
