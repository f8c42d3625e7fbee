package dev.federation.lab.member;

import static dev.federation.api.wire.Delegation.Tenure.HELD;
import static dev.federation.api.wire.Delegation.Tenure.NEW;
import static dev.federation.api.wire.Delegation.Tenure.RESIZED;
import static dev.federation.api.wire.Delegation.Tenure.REVISED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolloutTest extends ServiceScenario {
    private static final String STALLED = "ProgressDeadlineExceeded";
    private static final String AUTOSCALER = """
            {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
             spec: {scaleTargetRef: {kind: Deployment, name: web}}}
            """;

    @Test
    void aNewShareIsNotReportedAsAppliedUntilItIs() {
        run(1, NEW, deployment(2, "serve"));
        gate = call -> {
            throw new KubeApiException(503, "Unavailable", "try again later");
        };

        run(1, RESIZED, deployment(0, "serve"));
        time.pass(Duration.ofSeconds(1));

        assertThat(progress()).isNotEmpty().noneMatch(Report.Progress::applied);
        assertThat(status().state()).isNotEqualTo(RunnableStatus.State.AVAILABLE);

        gate = call -> {};
        time.pass(Duration.ofSeconds(10));

        assertThat(progress()).last().matches(Report.Progress::applied);
        assertThat(status().state()).isEqualTo(RunnableStatus.State.AVAILABLE);
        assertThat(member.list(ListQuery.all(ResourceType.POD))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"RESIZED, 3, 5", "RESIZED, 7, 7", "REVISED, 7, 5"})
    void onlyAGreaterShareOverrulesAnAutoscaler(Delegation.Tenure tenure, int share, int replicas) {
        run(1, NEW, AUTOSCALER, deployment(2, "serve"));
        member.patch(DEPLOYMENT, "default", "web", yaml("spec: {replicas: 5}"));

        run(1, tenure, AUTOSCALER, deployment(share, "serve"));

        assertThat(status().readyPods()).isEqualTo(replicas);
    }

    @Test
    void aStalledRolloutIsReportedEvenAfterARestartAndARollbackEndsThat() {
        run(1, NEW, deployment(2, "serve"));
        run(2, REVISED, deployment(2, "never ready"));
        run(2, HELD, deployment(2, "never ready"));
        time.pass(Duration.ofSeconds(59));
        assertThat(status().reason()).isNull();

        time.pass(Duration.ofSeconds(1));
        assertThat(status().reason()).isEqualTo(STALLED);
        assertThat(status().message()).endsWith("has made no progress for 60s: 1 of its pods are not ready");
        assertThat(status().readyPods()).isEqualTo(2);
        assertThat(progress()).noneMatch(report -> report.runnables().get(0).state() == RunnableStatus.State.AVAILABLE);

        agent.kill();
        agent.start();
        assertThat(status().reason()).isEqualTo(STALLED);

        run(3, REVISED, deployment(2, "serve"));
        assertThat(progress())
                .noneMatch(report -> STALLED.equals(report.runnables().get(0).reason()));
        assertThat(status().state()).isEqualTo(RunnableStatus.State.AVAILABLE);
    }

    @Test
    void aRevisionThatFindsTheDeploymentStalledGetsADeadlineOfItsOwn() {
        run(1, NEW, configMap("a: b"), deployment(1, "never ready"));
        time.pass(Duration.ofSeconds(60));
        assertThat(status().reason()).isEqualTo(STALLED);

        run(2, REVISED, configMap("a: c"), deployment(1, "never ready"));
        time.pass(Duration.ofSeconds(59));
        assertThat(progress())
                .isNotEmpty()
                .noneMatch(report -> STALLED.equals(report.runnables().get(0).reason()));

        time.pass(Duration.ofSeconds(1));
        assertThat(status().reason()).isEqualTo(STALLED);
    }

    @Test
    void aDeploymentThatWasMadeAnewIsNotJudgedByTheOneThatTheWatchStillShows() {
        run(1, NEW, deployment(1, "serve"));
        time.pass(Duration.ofSeconds(1));
        assertThat(status().state()).isEqualTo(RunnableStatus.State.AVAILABLE);
        watchesLag = true;
        member.delete(
                DEPLOYMENT,
                "default",
                "web",
                new KubeApi.Deletion(ObjectTrees.uid(web()), null, KubeApi.Propagation.BACKGROUND));

        run(2, REVISED, deployment(1, "never ready"));
        run(3, REVISED, deployment(1, "serve"));

        assertThat(status().state()).isNotEqualTo(RunnableStatus.State.AVAILABLE);
    }

    @Test
    void aDeploymentThatIsYetToBePutBackKeepsItsRoomWhileTheWatchShowsASmallerOne() {
        run(1, NEW, deployment(1, "serve"));
        watchesLag = true;
        run(2, REVISED, deployment(3, "serve"));
        gate = call -> {
            if (call.equals("create Deployment")) {
                throw new KubeApiException(503, "Unavailable", "try again later");
            }
        };

        member.delete(
                DEPLOYMENT,
                "default",
                "web",
                new KubeApi.Deletion(ObjectTrees.uid(web()), null, KubeApi.Propagation.BACKGROUND));
        time.pass(Duration.ofSeconds(10));

        assertThat(progress())
                .isNotEmpty()
                .allMatch(report -> report.runnables().get(0).wantedPods() == 3);
    }
}
