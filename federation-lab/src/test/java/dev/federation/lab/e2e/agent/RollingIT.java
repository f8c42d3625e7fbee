package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.controller;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RollingIT extends AgentScenario {
    @Test
    void growingFromEightToNineCreatesExactlyOnePod() {
        plane.kubelet().startPods(true);
        Delegation eight = run(controller("Deployment", "web", "replicas: 8,", "1m"));
        available(eight);
        edit("deployment", "web", "{spec: {template: {spec: {containers: [{name: proxy, image: proxy}]}}}}");
        SOON.until(() -> pods().size() == 8
                && pods().stream().allMatch(pod -> pod.getSpec().getContainers().size() == 2));
        List<String> before =
                pods().stream().map(pod -> pod.getMetadata().getUid()).toList();

        Delegation nine =
                restate(eight, Delegation.Tenure.RESIZED, controller("Deployment", "web", "replicas: 9,", "1m"));

        assertThat(available(nine).readyPods()).isEqualTo(9);
        assertThat(pods())
                .extracting(pod -> pod.getMetadata().getUid())
                .hasSize(9)
                .containsAll(before);
    }

    @Test
    void aPassedProgressDeadlineIsReportedWithWhatThePodsWaitForAndNotHeldAgainstTheRollback() {
        plane.kubelet().startPods(true);
        String good = controller("Deployment", "web", "", "1m");
        Delegation first = run(good);
        available(first);

        Delegation bad =
                revise(first, controller("Deployment", "web", "progressDeadlineSeconds: 2,", Manifests.TOO_BIG));

        assertThat(status(bad, status -> "ProgressDeadlineExceeded".equals(status.reason()))
                        .message())
                .contains("Deployment web has made no progress for 2s", "Insufficient cpu");

        Delegation back = revise(bad, good);
        available(back);

        assertThat(server.reports)
                .noneMatch(report -> report instanceof Report.Progress progress
                        && progress.revision() == back.revision()
                        && "ProgressDeadlineExceeded"
                                .equals(progress.runnables().get(0).reason()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ReplicaSet  | ''
            StatefulSet | updateStrategy: {type: OnDelete},
            DaemonSet   | updateStrategy: {type: OnDelete},
            """)
    void podsThatAreReplacedOnlyByHandAreNotRolledOutUntilThen(String kind, String fields) {
        plane.kubelet().startPods(true);
        Delegation first = run(controller(kind, "web", fields, "1m"));
        available(first);

        Delegation second = revise(first, controller(kind, "web", fields, "2m"));

        status(second, status -> "PodsOutdated".equals(status.reason()));
        assertNeverAvailable(second);
        plane.client().pods().inNamespace(namespace).delete();
        available(second);
    }

    @Test
    void aPausedDeploymentIsNotRolledOutAndSaysSo() {
        plane.kubelet().startPods(true);
        Delegation first = run(controller("Deployment", "web", "", "1m"));
        available(first);

        Delegation paused = revise(first, controller("Deployment", "web", "paused: true,", "2m"));

        SOON.until(() -> live("apps/v1", "deployments", "web")
                        .at("/status/observedGeneration")
                        .asInt()
                > 1);
        status(paused, status -> "DeploymentPaused".equals(status.reason()));
        assertNeverAvailable(paused);
    }

    private void assertNeverAvailable(Delegation delegation) {
        assertThat(server.reports)
                .noneMatch(report -> report instanceof Report.Progress progress
                        && progress.revision() == delegation.revision()
                        && progress.runnables().get(0).state() == RunnableStatus.State.AVAILABLE);
    }
}
