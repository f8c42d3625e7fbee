package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.TOO_BIG;
import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.controller;
import static dev.federation.lab.e2e.agent.Manifests.job;
import static dev.federation.lab.e2e.agent.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.ResourceType;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Ending;
import dev.federation.api.wire.ServerMessage;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class EndingIT extends AgentScenario {
    @Test
    void aJobIsRemovedOnlyOnceItsPodsAreGone() {
        plane.kubelet().confirmDeletions(false);
        Delegation work = run(configMap("c", "a: b"), job("j", 2, "1m"), pod("p", "1m"));
        bound(work);

        remove(work);

        SOON.until(() -> pods().stream().filter(Pod::isMarkedForDeletion).count() == 3);
        assertThat(server.reports).noneMatch(Report.Ended.class::isInstance);
        plane.kubelet().confirmDeletions(true);
        assertThat(ending(work)).isEqualTo(Ending.REMOVED);
        assertThat(pods()).isEmpty();
        assertThat(calls).containsSubsequence("delete Job", "delete ConfigMap");
    }

    @Test
    void workThatWasNeverBoundIsWithdrawn() {
        Delegation work = run(configMap("c", "a: b"), job("j", 2, TOO_BIG), pod("p", TOO_BIG));
        SOON.until(() -> pods().size() == 3);

        assertThat(withdraw(stored(work))).isEqualTo(Ending.WITHDRAWN);

        assertThat(pods()).isEmpty();
        assertThat(live("batch/v1", "jobs", "j")).isEmpty();
        assertThat(live("v1", "configmaps", "c")).isEmpty();
        server.hangUp();
        SOON.until(() -> server.snapshots.get() == 2);
        assertThat(ending(work)).as("the answer after a reconnect").isEqualTo(Ending.WITHDRAWN);
    }

    @Test
    void aJobWithOneBoundPodIsKeptUntouched() {
        Delegation work = run(job("j", 2, "60"));
        status(
                work,
                status -> status.pods().size() == 2 && status.pods().stream().anyMatch(pod -> pod.node() != null));
        calls.clear();

        assertThat(withdraw(work)).isEqualTo(Ending.KEPT);

        assertThat(calls).allMatch(call -> call.startsWith("get "));
        assertThat(progress(run(work), Report.Progress::applied).start()).isEqualTo(Report.Start.WAITING);
    }

    @Test
    void aPodThatIsBoundJustBeforeItsDeletionIsKept() {
        Delegation work = run(job("j", 1, TOO_BIG));
        status(work, status -> "Unschedulable".equals(status.reason()));
        interceptor = (call, real) -> {
            if (call.equals("delete Pod") && pods().get(0).getSpec().getNodeName() == null) {
                bindByHand(pods().get(0));
            }
            return real.call();
        };

        assertThat(withdraw(work)).isEqualTo(Ending.KEPT);

        assertThat(pods()).singleElement().matches(pod -> !pod.isMarkedForDeletion());
        plane.kubelet().finish(pods().get(0), 0);
    }

    @Test
    void aPodThatIsBoundMidwayInterruptsTheWork() {
        Delegation work = run(pod("a", TOO_BIG), pod("b", TOO_BIG));
        progress(work, Report.Progress::applied);
        AtomicBoolean oneDeleted = new AtomicBoolean();
        // However often a call is retried, the second pod cannot be deleted before it has been bound.
        interceptor = (call, real) -> {
            if (!call.equals("delete Pod")) {
                return real.call();
            }
            if (oneDeleted.get()) {
                pods().stream()
                        .filter(pod ->
                                !pod.isMarkedForDeletion() && pod.getSpec().getNodeName() == null)
                        .forEach(this::bindByHand);
            }
            Object result = real.call();
            oneDeleted.set(true);
            return result;
        };

        assertThat(withdraw(work)).isEqualTo(Ending.INTERRUPTED);
        assertThat(pods()).isEmpty();
    }

    @Test
    void aJobThatWentWhileTheAgentWasAwayCannotBeProvedUnbound() {
        Delegation work = run(job("j", 1, TOO_BIG));
        progress(work, Report.Progress::applied);
        stopAgent();
        plane.client().batch().v1().jobs().inNamespace(namespace).withName("j").delete();
        server.order(work.attempt(), new ServerMessage.Withdraw(stored(work)));

        startAgent();

        assertThat(ending(work)).isEqualTo(Ending.INTERRUPTED);
    }

    @Test
    void aServiceIsKeptIfItHasStartedAndWithdrawnIfOnlyInPart() {
        Delegation started = run(controller("Deployment", "small", "", "1m"));
        Delegation partly =
                run(controller("Deployment", "fits", "", "1m"), controller("Deployment", "big", "", TOO_BIG));
        bound(started);
        status(partly, status -> status.pods().stream().anyMatch(pod -> pod.node() != null));

        assertThat(withdraw(started)).isEqualTo(Ending.KEPT);
        assertThat(withdraw(partly)).isEqualTo(Ending.WITHDRAWN);
        assertThat(pods()).hasSize(1);
    }

    private void bindByHand(Pod pod) {
        String name = pod.getMetadata().getName();
        String binding = "{apiVersion: v1, kind: Binding, metadata: {name: %s}, target: {name: n1}}".formatted(name);
        member.create(
                new ResourceType("v1", "Binding", "bindings"),
                namespace,
                Manifests.item(binding).document());
    }
}
