package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.controller;
import static dev.federation.lab.e2e.agent.Manifests.job;
import static dev.federation.lab.e2e.agent.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApiException;
import dev.federation.api.facts.Fact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class RecoveringIT extends AgentScenario {
    @Test
    void aRestartedAgentCreatesNothingTwice() {
        Delegation work =
                run(configMap("c", "a: b"), pod("p", "1m"), job("j", 1, "1m"), controller("Deployment", "d", "", "1m"));
        bound(work);
        List<String> before = podUids();
        stopAgent();
        calls.clear();

        startAgent();

        bound(work);
        assertThat(podUids()).isEqualTo(before);
        assertThat(calls).allMatch(call -> call.startsWith("get "));
    }

    @Test
    void aDeletedPodOrJobHasVanishedAndIsNotCreatedAgain() {
        Delegation work = run(pod("p", "1m"), job("j", 1, "1m"));
        bound(work);
        calls.clear();

        plane.client().pods().inNamespace(namespace).withName("p").delete();
        plane.client().batch().v1().jobs().inNamespace(namespace).withName("j").delete();
        run(stored(work));

        Predicate<Report.Progress> vanished = report -> report.runnables().stream()
                .allMatch(status -> status.state() == State.FAILED && "Vanished".equals(status.reason()));
        progress(work, vanished);
        stopAgent();
        startAgent();
        progress(work, vanished);
        assertThat(calls).noneMatch(call -> call.startsWith("create "));
    }

    @Test
    void aPodThatIsDeletedBeforeItWasStoredOrBoundIsNotHeldUp() {
        Delegation work = run(pod("p", Manifests.TOO_BIG));
        progress(work, Report.Progress::applied);

        plane.client().pods().inNamespace(namespace).withName("p").delete();

        assertThat(status(work, status -> status.state().finished()).reason()).isEqualTo("Vanished");
        SOON.until(() -> pods().isEmpty());
    }

    @Test
    void aCreateWhoseAnswerIsLostIsNotRepeatedAndABusyServerIsNoRefusal() {
        bound(run(pod("first", "1m")));
        AtomicInteger tries = new AtomicInteger();
        interceptor = (call, real) -> {
            if (!call.equals("create Job")) {
                return real.call();
            }
            if (tries.incrementAndGet() == 1) {
                throw new KubeApiException(429, "TooManyRequests", "slow down");
            }
            real.call();
            throw new KubeApiException(KubeApiException.NO_ANSWER, "", "connection reset");
        };

        bound(run(job("j", 1, "1m")));

        assertThat(tries).hasValue(2);
        assertThat(server.reports)
                .noneMatch(report -> report instanceof Report.Progress progress && progress.refusal() != null);
    }

    @Test
    void oneStuckAttemptDelaysNoOther() {
        CountDownLatch release = new CountDownLatch(1);
        interceptor = (call, real) -> {
            if (call.equals("create ConfigMap")) {
                release.await();
            }
            return real.call();
        };
        Delegation stuck = run(configMap("c", "a: b"));
        SOON.until(() -> calls.contains("create ConfigMap"));

        assertThat(bound(run(pod("p", "1m"))).applied()).isTrue();

        release.countDown();
        bound(stuck);
    }

    @Test
    void aLostConnectionAndAForgottenAttemptTouchNothing() {
        Delegation forgotten = run(configMap("c", "a: b"), controller("Deployment", "d", "", "1m"));
        Delegation kept = run(pod("p", "1m"));
        bound(forgotten);
        bound(kept);
        calls.clear();

        server.order(forgotten.attempt(), new ServerMessage.Forget(forgotten.attempt()));
        server.hangUp();

        SOON.until(() -> server.snapshots.get() == 2);
        bound(kept);
        assertThat(server.reports).allMatch(report -> report.attempt().equals(kept.attempt()));
        assertThat(calls).allMatch(call -> call.startsWith("get "));
    }

    @Test
    void anApiServerOutageIsAProblemUntilANewSnapshot() {
        Delegation before = run(pod("before", "1m"));
        bound(before);

        plane.stopApiServer();
        SOON.until(() -> server.messages.stream()
                .anyMatch(message -> message instanceof AgentMessage.Heartbeat beat
                        && beat.problem() != null
                        && beat.problem().contains("no answer")));
        Delegation during = run(pod("during", "1m"));
        plane.restartApiServer();

        bound(during);
        assertThat(server.snapshots.get()).isGreaterThan(1);
        assertThat(bound(before).runnables().get(0).state()).isEqualTo(State.PENDING);
        assertThat(server.facts)
                .containsKeys(
                        new Fact.Key("Node", "n1"),
                        new Fact.Key("Pod", namespace + "/before"),
                        new Fact.Key("Pod", namespace + "/during"));
    }

    private List<String> podUids() {
        return pods().stream().map(pod -> pod.getMetadata().getUid()).toList();
    }
}
