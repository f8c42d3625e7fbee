package dev.federation.agent.reconcile.observe;

import static dev.federation.api.facts.RunnableKind.CRON_JOB;
import static dev.federation.api.facts.RunnableKind.JOB;
import static dev.federation.api.facts.RunnableKind.POD;
import static dev.federation.api.facts.RunnableKind.STATEFUL_SET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Yamls;
import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.loop.CoalescedTask;
import dev.federation.agent.loop.VirtualLoop;
import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/**
 * A runnable's status, given the versions of its objects that the watches show. A pod's story is a list of steps, ten
 * seconds apart. The watch shows the pod after each step, unless the step starts with a minus.
 */
class StatusTrackerTest {
    private static final AttemptId ATTEMPT = new AttemptId(new UUID(1, 1), 1);
    private static final String COMPLETE = "conditions: [{type: Complete, status: 'True'}]";

    private final VirtualLoop loop = new VirtualLoop();
    private final Map<String, KubeApi.Watcher> watches = new HashMap<>();
    private final AttemptMemory memory = new AttemptMemory();
    private final ClusterCache cache = new ClusterCache(loop, "fed", proxy(ClusterCache.Listener.class, this::hear));
    private final StatusTracker statusTracker =
            new StatusTracker(ATTEMPT, cache, memory, new ProgressDeadlines(loop, new CoalescedTask(loop, () -> {})));
    private Delegation.Item item;
    private Instant clock = Instant.parse("2026-01-01T00:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        run EvictionByEvictionAPI delete exit:0 reap gone   | Evicted   |     | through the Eviction API
        run EvictionByEvictionAPI delete exit:143           | Evicted   | 143 | exited with 143
        run PreemptionByScheduler delete exit:0             | Preempted |     | by the cluster's scheduler
        run DeletionByTaintManager delete exit:0            | Evicted   |     | by the taint manager
        run -DeletionByPodGC phase:Failed                   | Evicted   |     | pod garbage collector
        run delete exit:0 reap gone                         | Vanished  |     | was deleted
        run -delete reap gone                               | Vanished  |     | was deleted
        run EvictionByEvictionAPI -delete reap gone         | Evicted   |     | through the Eviction API
        run stop:0 -reason:Evicted phase:Failed             | Evicted   |     | by the kubelet of node n: why
        run stop:0 -reason:Terminated phase:Succeeded       | Evicted   |     | by the kubelet of node n: why
        run -exit:0 TerminationByKubelet                    | Evicted   |     | by the kubelet of node n
        run -reason:Preempting exit:137                     | Preempted | 137 | by the kubelet of node n
        run -reason:DeadlineExceeded exit:0                 | DeadlineExceeded | | why
        run lost                                            | Vanished  | 137 | lost a container
        run -EvictionByEvictionAPI exit:0                   | Evicted   |     | through the Eviction API
        -run -EvictionByEvictionAPI -delete exit:0          | Evicted   |     | through the Eviction API
        -run -delete -exit:0 reap                           | Vanished  |     | was deleted
        run exit:3 EvictionByEvictionAPI -delete reap gone  | Error     | 3   | exited with 3
        run exit:0 EvictionByEvictionAPI -delete reap gone  |           | 0   |
        run stop:0 delete phase:Succeeded reap gone         |           | 0   |
        -run -exit:0 -delete reap                           |           | 0   |
        run EvictionByEvictionAPI exit:0                    |           | 0   |
        -run -EvictionByEvictionAPI -wait exit:0            |           | 0   |
        """)
    void aPodSucceedsOnlyIfItRanToItsOwnEnd(String story, String reason, Integer exitCode, String words) {
        order(POD);
        tell("x", "", story);
        assertOutcome(reason, exitCode, words);
    }

    /** The Job ends ten seconds after the last of its pods' steps, or with a pod's step "end" in the same second. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ''             | 1 | 0 | run EvictionByEvictionAPI delete exit:0 reap gone   | Evicted   |     | Eviction API
        REPLACE_FAILED | 1 | 0 | run delete exit:0 reap gone                         | Vanished  |     | pod p0
        FAILURE_POLICY | 1 | 0 | run PreemptionByScheduler delete exit:0 reap gone   | Preempted |     | scheduler
        completions: 2 | 2 | 0 | run delete exit:0 reap gone, run exit:0             | Vanished  |     | pod p0
        ''             | 1 | 0 | run EvictionByEvictionAPI delete gone               | Evicted   |     | Eviction API
        parallelism: 2 | 2 | 0 | run delete exit:0 reap gone, run exit:0             | Vanished  |     | pod p0
            parallelism: 2 | 1 | 1 | run delete exit:0 reap gone, run exit:0             |           | 0   |
            completions: 2 | 2 | 0 | run delete gone, run exit:0                         | Vanished  |     | pod p0
        ''             | 1 | 1 | run delete gone, -run -exit:0                       |           | 0   |
        ''             | 1 | 1 | run delete exit:0 reap gone, run exit:0             |           | 0   |
        ''             | 1 | 1 | run delete exit:0 reap gone, -run -exit:0           |           | 0   |
        FAILURE_POLICY | 1 | 0 | run PreemptionByScheduler delete exit:9, run exit:0 |           | 0   |
        REPLACE_FAILED | 1 | 0 | run exit:0 -delete reap gone                        |           | 0   |
        REPLACE_FAILED | 1 | 0 | -run                                                | Vanished  |     | before the
        ''             | 1 | 0 | -run                                                |           | 0   |
        SUCCESS_POLICY | 1 | 0 | run exit:0, run end delete exit:0 reap gone         |           | 0   |
        ''             | 0 | 1 | run PreemptionByScheduler delete exit:137 reap gone | Preempted | 137 | scheduler
        ''             | 0 | 1 | run EvictionByEvictionAPI delete exit:0 reap gone   | Evicted   |     | Eviction API
        ''             | 0 | 1 | run end delete exit:143 reap gone                   | Vanished  | 143 | was deleted
        ''             | 0 | 2 | run exit:3, run end delete exit:143     | BackoffLimitExceeded | 3   | pod p0
        ONE_RETRY      | 0 | 2 | run exit:3, run end delete exit:143                 | Vanished  | 143 | pod p1
        ONE_RETRY      | 0 | 2 | run delete exit:143, run exit:3         | BackoffLimitExceeded | 3   | pod p1
        ON_FAILURE     | 0 | 1 | run end delete exit:7 reap gone         | BackoffLimitExceeded | 7   | pod p0
        """)
    void aJobSucceedsOnlyIfEnoughPodsRanToTheirOwnEnd(
            String spec, int succeeded, int failed, String stories, String reason, Integer exitCode, String words) {
        String fields = Map.of(
                        "", "backoffLimit: 0",
                        "REPLACE_FAILED", "podReplacementPolicy: Failed",
                        "FAILURE_POLICY", "podFailurePolicy: {}",
                        "SUCCESS_POLICY", "completions: 2, successPolicy: {}",
                        "ONE_RETRY", "backoffLimit: 1",
                        "ON_FAILURE", "backoffLimit: 0, template: {spec: {restartPolicy: OnFailure}}")
                .getOrDefault(spec, spec);
        order(JOB);
        show(JOB, object("x", "", "spec: {%s}".formatted(fields)));
        String[] pods = stories.split(", ");
        Instant endedAt = null;
        for (int i = 0; i < pods.length; i++) {
            endedAt = tell("p" + i, "x", pods[i]);
        }
        String end = "type: %s, status: 'True', reason: BackoffLimitExceeded, lastTransitionTime: '%s'"
                .formatted(succeeded > 0 ? "Complete" : "Failed", endedAt);
        String status = "succeeded: %d, failed: %d, conditions: [{%s}]".formatted(succeeded, failed, end);
        show(JOB, object("x", "", "spec: {%s}, status: {%s}".formatted(fields, status)));
        memory.finalPods.put(item.digest(), List.of());
        assertOutcome(reason, exitCode, words);
    }

    @Test
    void aCompleteJobWaitsForTheWatchToShowHowItsPodEnded() {
        order(JOB);
        tell("p", "x", "run");
        show(JOB, object("x", "", "status: {succeeded: 1, %s}".formatted(COMPLETE)));
        memory.finalPods.put(item.digest(), List.of());
        assertThat(status().state()).isEqualTo(State.RUNNING);

        tell("p", "x", "run delete exit:0 reap gone");
        assertOutcome("Vanished", null, "pod p");
    }

    @Test
    void aJobThatHasRunIsNeverPendingAgainAndNamesTheDisruptionBetweenItsTries() {
        order(JOB);
        ObjectNode job = object("x", "", "spec: {}");
        show(JOB, job);
        tell("p", "x", "run");
        assertThat(status().state()).isEqualTo(State.RUNNING);

        tell("p", "x", "run PreemptionByScheduler delete exit:137 reap gone");
        assertThat(status())
                .extracting(RunnableStatus::state, RunnableStatus::reason)
                .containsExactly(State.RUNNING, "Preempted");

        watches.get("Job").deleted(job);
        loop.advance(Duration.ZERO);
        assertThat(status().state()).isEqualTo(State.RUNNING);
    }

    @Test
    void aCronJobShowsItsLastRunAlsoOnceThatHasBeenDeleted() {
        order(CRON_JOB);
        show(CRON_JOB, object("x", "", "spec: {}"));
        tell("p1", "run-1", "run exit:3");
        ObjectNode failed = run("run-1", "conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded}]");
        assertThat(status().state()).isEqualTo(State.AVAILABLE);
        assertThat(status().message()).contains("Job run-1", "exited with 3");

        watches.get("Job").deleted(failed);
        tell("p2", "run-2", "run");
        run("run-2", "");
        assertThat(status().reason()).isEqualTo("LastRunFailed");
        assertThat(status().pods()).extracting(PodStatus::name).containsExactly("p1", "p2");

        tell("p2", "run-2", "exit:0");
        run("run-2", "succeeded: 1, " + COMPLETE);
        assertThat(status().reason()).isNull();
        assertThat(status().pods()).extracting(PodStatus::name).containsExactly("p2");

        tell("p3", "run-3", "run EvictionByEvictionAPI delete exit:0 reap gone");
        run("run-3", "succeeded: 1, " + COMPLETE);
        assertThat(status().message()).contains("Job run-3: Evicted");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        failedJobsHistoryLimit: 0 | ''                                         | LastRunFailed
        failedJobsHistoryLimit: 0 | lastSuccessfulTime: '2026-01-01T00:00:00Z' | LastRunFailed
        failedJobsHistoryLimit: 0 | lastSuccessfulTime: '2026-01-02T00:00:09Z' |
        failedJobsHistoryLimit: 0 | active: [{name: run}]                      |
        ''                        | ''                                         |
        """)
    void aCronJobThatKeepsNoFailedJobIsJudgedByItsOwnStatus(String spec, String status, String reason) {
        order(CRON_JOB);
        show(
                CRON_JOB,
                object(
                        "x",
                        "",
                        "spec: {%s}, status: {lastScheduleTime: '2026-01-02T00:00:00Z', %s}".formatted(spec, status)));
        assertThat(status().reason()).isEqualTo(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ''                                              | old | PodsOutdated
        ''                                              | new | ImagePullBackOff
        updateStrategy: {type: OnDelete}                | old | PodsOutdated
        podManagementPolicy: Parallel                   | old |
        updateStrategy: {rollingUpdate: {partition: 1}} | old | ImagePullBackOff
        """)
    void aStatefulSetsStuckPodIsBlamedOnTheRevisionThatMadeIt(String spec, String revision, String reason) {
        order(STATEFUL_SET);
        show(STATEFUL_SET, object("x", "", "spec: {%s}, status: {updateRevision: new, replicas: 1}".formatted(spec)));
        ObjectNode pod = object("x-0", "x", """
                spec: {nodeName: n}, status: {containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]}""");
        pod.withObject("/metadata/labels").put("controller-revision-hash", revision);
        show(POD, pod);
        assertThat(status().reason()).isEqualTo(reason);
    }

    private void assertOutcome(String reason, Integer exitCode, String words) {
        RunnableStatus status = status();
        assertThat(status)
                .extracting(RunnableStatus::state, RunnableStatus::reason, RunnableStatus::exitCode)
                .containsExactly(reason == null ? State.SUCCEEDED : State.FAILED, reason, exitCode);
        if (words != null) {
            assertThat(status.message()).contains(words);
        }
    }

    /** Plays the pod's story, and returns the time at which its Job ends. */
    private Instant tell(String name, String owner, String story) {
        ObjectNode pod = object(name, owner, "spec: {nodeName: n, restartPolicy: Never}, status: {}");
        Instant jobEnd = null;
        for (String word : story.split(" ")) {
            String step = word.replaceFirst("^-", "");
            // The kubelet's last delete follows the pod's end at once.
            clock = clock.plusSeconds(step.equals("reap") ? 1 : step.equals("wait") ? 120 : 10);
            if (step.equals("end")) {
                jobEnd = clock.plusSeconds(10);
            } else if (step.equals("gone")) {
                watches.get("Pod").deleted(pod.deepCopy());
            } else {
                take(step, pod);
                if (step.equals(word)) {
                    show(POD, pod);
                }
            }
        }
        loop.advance(Duration.ZERO);
        return jobEnd == null ? clock.plusSeconds(10) : jobEnd;
    }

    private void take(String step, ObjectNode pod) {
        ObjectNode status = pod.withObject("/status");
        String value = step.substring(step.indexOf(':') + 1);
        String ended = "{terminated: {exitCode: %s, reason: %s, finishedAt: '" + clock + "'}}";
        switch (step.split(":", -1)[0]) {
            case "run" -> setContainer(status.put("phase", "Running"), "{running: {}}");
            case "stop" -> setContainer(status, ended.formatted(value, "Completed"));
            case "exit" ->
                setContainer(
                        status.put("phase", value.equals("0") ? "Succeeded" : "Failed"),
                        ended.formatted(value, "Error"));
            case "lost" -> setContainer(status.put("phase", "Failed"), ended.formatted(137, "ContainerStatusUnknown"));
            case "phase" -> status.put("phase", value);
            case "reason" -> status.put("reason", value).put("message", "why");
            case "delete", "reap" -> {
                int grace = step.equals("delete") ? 30 : 0;
                pod.withObject("/metadata")
                        .put("deletionTimestamp", clock.plusSeconds(grace).toString())
                        .put("deletionGracePeriodSeconds", grace);
            }
            case "wait" -> {}
            default ->
                status.putArray("conditions")
                        .add(Yamls.tree("{type: DisruptionTarget, status: 'True', reason: %s, lastTransitionTime: '%s'}"
                                .formatted(step, clock)));
        }
    }

    private static void setContainer(ObjectNode status, String state) {
        status.putArray("containerStatuses").add(Yamls.tree("{name: main, state: %s}".formatted(state)));
    }

    /** A CronJob's Job has our labels only in its pod template. */
    private ObjectNode run(String name, String status) {
        ObjectNode job = object(name, "x", "status: {%s}".formatted(status));
        job.withObject("/spec/template/metadata")
                .set("labels", job.withObject("/metadata").remove("labels"));
        job.withObject("/metadata/ownerReferences/0").put("kind", "CronJob");
        show(JOB, job);
        return job;
    }

    private ObjectNode object(String name, String owner, String fields) {
        ObjectNode object = Yamls.tree("{metadata: {name: %s, uid: uid-%s, namespace: ci, creationTimestamp: '%s'}, %s}"
                .formatted(name, name, clock, fields));
        object.withObject("/metadata/labels")
                .put(Marks.FEDERATION, "fed")
                .put(Marks.WORKLOAD, ATTEMPT.workload().toString())
                .put(Marks.ATTEMPT, "1");
        ObjectNode annotations = object.withObject("/metadata/annotations")
                .put(
                        Marks.RUNNABLE,
                        item.ref().kind().equals("Pod") || !owner.isEmpty()
                                ? item.ref().id()
                                : "");
        if (owner.isEmpty()) {
            annotations.put(Marks.DIGEST, item.digest());
        } else {
            object.withArray("/metadata/ownerReferences")
                    .addObject()
                    .put("name", owner)
                    .put("uid", "uid-" + owner)
                    .put("controller", true);
        }
        return object;
    }

    private void show(RunnableKind kind, ObjectNode object) {
        watches.get(kind.named("").kind()).changed(object.deepCopy());
        loop.advance(Duration.ZERO);
    }

    private void order(RunnableKind kind) {
        Delegation.Item any = Yamls.item(kind, "spec: {restartPolicy: Never}");
        item = new Delegation.Item(kind.named("x"), any.digest(), any.document(), List.of(), List.of(), any.tenure());
        statusTracker.track(Set.of(item.digest()));
        cache.watch(proxy(KubeApi.class, (method, arguments) -> {
            watches.put(((ListQuery) arguments[0]).type().kind(), (KubeApi.Watcher) arguments[1]);
            return (KubeApi.Watch) () -> {};
        }));
    }

    private RunnableStatus status() {
        return statusTracker
                .progress(new Delegation(ATTEMPT, 1, "ci", List.of(item), Set.of(), List.of()), null)
                .get(item)
                .status();
    }

    private Object hear(String method, Object[] arguments) {
        if (method.equals("objectChanged")) {
            statusTracker.objectChanged((ObservedObject) arguments[1]);
        } else if (method.equals("objectDeleted")) {
            statusTracker.objectDeleted((ObservedObject) arguments[1]);
        }
        return null;
    }

    private static <T> T proxy(Class<T> type, BiFunction<String, Object[], Object> calls) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> calls.apply(method.getName(), arguments)));
    }
}
