package dev.federation.agent.status;

import static dev.federation.agent.Yamls.item;
import static dev.federation.agent.Yamls.tree;
import static dev.federation.api.facts.RunnableKind.JOB;
import static dev.federation.api.facts.RunnableKind.POD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.status.StatusInputs.Existence;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunnableProgressTest {
    private static final String FAILED_JOB =
            "failed: 1, conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded, message: gave up}]";
    private static final Map<Character, String> PODS = Map.of(
            'u',
            "spec: {}",
            'g',
            "spec: {schedulingGates: [{name: wait}]}",
            'b',
            "spec: {nodeName: n}",
            'r',
            "spec: {nodeName: n}, status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}",
            's',
            "spec: {nodeName: n}, status: {phase: Succeeded}",
            'o',
            "spec: {nodeName: n}, status: {phase: Failed, containerStatuses: ["
                    + "{name: main, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}",
            'c',
            "spec: {nodeName: n}, status: {phase: Running, containerStatuses: [{name: main, "
                    + "state: {waiting: {reason: CrashLoopBackOff, message: back-off 10s}}, "
                    + "lastState: {terminated: {exitCode: 3}}}]}",
            'f',
            "spec: {nodeName: n}, status: {phase: Failed, containerStatuses: ["
                    + "{name: main, state: {terminated: {exitCode: 3}}}]}");

    /** Pods are written as letters: unbound, gated, bound, running, succeeded, failed, out of memory, crashing. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JOB          | parallelism: 3, completions: 5 | ''                   | bbb  | PENDING   | 3 | BOUND
            JOB          | parallelism: 3, completions: 5 | ''                   | rb   | RUNNING   | 3 | WAITING
            JOB          | parallelism: 3, completions: 4 | succeeded: 2         | sssr | RUNNING   | 1 | BOUND
            JOB          | parallelism: 3                 | succeeded: 1         | sr   | RUNNING   | 1 | BOUND
            JOB          | parallelism: 1                 | failed: 1            | f    | RUNNING   | 1 | BOUND
            JOB          | parallelism: 1                 | failed: 1            | fu   | RUNNING   | 1 | WAITING
            JOB          | parallelism: 1                 | ''                   | s    | RUNNING   | 0 | BOUND
            JOB          | suspend: true                  | ''                   | ''   | PENDING   | 0 | HELD
            JOB          | parallelism: 2                 | ''                   | bg   | PENDING   | 2 | HELD
            JOB          | parallelism: 2                 | ''                   | ug   | PENDING   | 2 | WAITING
            STATEFUL_SET | replicas: 3                    | ''                   | b    | PENDING   | 3 | BOUND
            STATEFUL_SET | replicas: 3                    | availableReplicas: 1 | r    | RUNNING   | 3 | WAITING
            STATEFUL_SET | replicas: 3, podManagementPolicy: Parallel | ''       | b    | PENDING   | 3 | WAITING
            DEPLOYMENT   | replicas: 0                    | ''                   | ''   | AVAILABLE | 0 | BOUND
            DEPLOYMENT   | '' | availableReplicas: 1, updatedReplicas: 1, replicas: 1 | r | AVAILABLE | 1 | BOUND
            DEPLOYMENT   | '' | availableReplicas: 1, updatedReplicas: 1, replicas: 2 | rb | RUNNING   | 1 | BOUND
            DEPLOYMENT   | replicas: 0                    | observedGeneration: -1 | ''  | PENDING   | 0 | BOUND
            DEPLOYMENT   | '' | availableReplicas: 2, updatedReplicas: 2, replicas: 2 | rr | RUNNING   | 1 | BOUND
            DEPLOYMENT   | paused: true | availableReplicas: 1, replicas: 1     | r    | RUNNING   | 1 | BOUND
            STATEFUL_SET | '' | availableReplicas: 2, updatedReplicas: 1, replicas: 2 | rr | RUNNING   | 1 | BOUND
            STATEFUL_SET | ''              | availableReplicas: 1, replicas: 1   | r    | RUNNING   | 1 | BOUND
            DAEMON_SET   | '' | desiredNumberScheduled: 1, numberAvailable: 1   | r    | RUNNING   | 0 | BOUND
            DAEMON_SET   | ''                        | desiredNumberScheduled: 1 | u    | PENDING   | 0 | BOUND
            CRON_JOB     | ''                             | ''                   | u    | AVAILABLE | 0 | BOUND
            """)
    void aControllerIsJudgedByItsStatusAndItsPods(
            RunnableKind kind, String spec, String status, String pods, State state, int wanted, Start start) {
        RunnableProgress progress = controller(kind, spec, status, pods, false);
        assertThat(tuple(progress.status().state(), progress.status().wantedPods(), progress.start()))
                .isEqualTo(tuple(state, wanted, start));
    }

    @Test
    void aJobsOutcomeWaitsForItsPodsExitCode() {
        RunnableProgress early = controller(JOB, "", FAILED_JOB, "r", false);
        assertThat(early.status().state()).isEqualTo(State.RUNNING);
        assertThat(early.needsLiveRead()).isTrue();

        RunnableStatus late = controller(JOB, "", FAILED_JOB, "f", false).status();
        assertThat(tuple(late.state(), late.reason(), late.message(), late.exitCode()))
                .isEqualTo(tuple(State.FAILED, "BackoffLimitExceeded", "container main of pod p0 exited with 3", 3));
    }

    @Test
    void aFailedJobWhosePodsAreGoneSaysSoOnceThatIsConfirmed() {
        assertThat(controller(JOB, "", FAILED_JOB, "", false).status().state().finished())
                .isFalse();
        RunnableStatus status = controller(JOB, "", FAILED_JOB, "", true).status();
        assertThat(tuple(status.state(), status.reason(), status.exitCode()))
                .isEqualTo(tuple(State.FAILED, "Vanished", null));
        assertThat(status.message()).endsWith("the Job says BackoffLimitExceeded: gave up");
    }

    @Test
    void aSidecarsExitCodeDecidesNothing() {
        RunnableStatus status = pod("""
                spec: {nodeName: n, initContainers: [{name: proxy, restartPolicy: Always}]}, status: {phase: Failed,
                 initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 143, finishedAt: '2'}}}],
                 containerStatuses: [{name: main, state: {terminated: {exitCode: 137, reason: OOMKilled,
                  finishedAt: '1'}}}]}
                """);
        assertThat(tuple(status.reason(), status.exitCode())).isEqualTo(tuple("OOMKilled", 137));
    }

    @Test
    void aPodSaysWhatItWaitsFor() {
        RunnableStatus status = pod("""
                spec: {nodeName: n}, status: {containerStatuses: [{state: {waiting: {reason: ContainerCreating}}},
                 {state: {waiting: {reason: ImagePullBackOff, message: no such image}}}]}
                """);
        assertThat(tuple(status.state(), status.reason(), status.message()))
                .isEqualTo(tuple(State.PENDING, "ImagePullBackOff", "no such image"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ''                   | o  | OOMKilled        | container main of pod p0 exited with 137 (OOMKilled)
        ''                   | ob | OOMKilled        | container main of pod p0 exited with 137 (OOMKilled)
        ''                   | or |                  |
        BackoffLimitExceeded | o  | OOMKilled        | container main of pod p0 exited with 137 (OOMKilled)
        DeadlineExceeded     | f  | DeadlineExceeded | too long; container main of pod p0 exited with 3
        ''                   | c  | CrashLoopBackOff | container main of pod p0 exited with 3; back-off 10s
        """)
    void whatKeepsAJobFromSucceedingIsNamedWhenItHappens(String failure, String pods, String reason, String message) {
        String status = failure.isEmpty()
                ? ""
                : FAILED_JOB.replace("BackoffLimitExceeded", failure).replace("gave up", "too long");
        assertThat(controller(JOB, "", status, pods, true).status())
                .extracting(RunnableStatus::reason, RunnableStatus::message)
                .containsExactly(reason, message);
    }

    @Test
    void aPodThatFinishesIsNeverAvailableAndSucceedsWithZero() {
        assertThat(pod(PODS.get('r')).state()).isEqualTo(State.RUNNING);
        assertThat(pod(PODS.get('s')).exitCode()).isZero();
    }

    @Test
    void whatIsNotCreatedWantsWhatItsDocumentAsksFor() {
        Delegation.Item job = item(JOB, "spec: {parallelism: 8, completions: 3}");
        RunnableStatus status = RunnableProgress.of(new StatusInputs(
                        job, JOB, Existence.NOT_CREATED, null, List.of(), false, null, false, false, CronJobRuns.NONE))
                .status();
        assertThat(tuple(status.state(), status.wantedPods())).isEqualTo(tuple(State.ABSENT, 3));
    }

    @Test
    void podsInTroubleAreListedFirstAndTheListIsBounded() {
        List<PodStatus> pods =
                controller(JOB, "", "", "r".repeat(150) + "f", false).status().pods();
        assertThat(pods)
                .hasSize(RunnableStatus.MAX_PODS)
                .first()
                .extracting(PodStatus::exitCode)
                .isEqualTo(3);
    }

    private static RunnableStatus pod(String fields) {
        List<ObservedPod> pods = List.of(ObservedPod.of(tree("{" + fields + "}")));
        return RunnableProgress.of(new StatusInputs(
                        item(POD, "spec: {restartPolicy: Never}"),
                        POD,
                        Existence.CREATED,
                        null,
                        pods,
                        false,
                        null,
                        false,
                        false,
                        CronJobRuns.NONE))
                .status();
    }

    private static RunnableProgress controller(
            RunnableKind kind, String spec, String status, String letters, boolean confirmed) {
        ObservedController controller = ObservedController.of(
                kind,
                tree("{metadata: {annotations: {%s: d}}, spec: {%s}, status: {%s}}"
                        .formatted(Marks.DIGEST, spec, status)));
        List<ObservedPod> pods = IntStream.range(0, letters.length())
                .mapToObj(i ->
                        ObservedPod.of(tree("{metadata: {name: p%d}, %s}".formatted(i, PODS.get(letters.charAt(i))))))
                .toList();
        return RunnableProgress.of(new StatusInputs(
                item(kind, "{}"),
                kind,
                Existence.CREATED,
                controller,
                pods,
                confirmed,
                null,
                false,
                false,
                CronJobRuns.NONE));
    }
}
