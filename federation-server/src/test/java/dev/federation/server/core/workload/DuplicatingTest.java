package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DuplicatingTest {
    private static final String DUPLICATED = placement("replicas: Duplicated");
    private static final String WEB = deployment("web", 2, 1);

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);
    private final ScriptedMember b = story.join("b", 8);

    @Test
    void everySelectedClusterGetsTheWholeBundleAlsoOneThatJoinsAfterARestart() {
        story.submit("web", WEB, DUPLICATED);
        a.completes("web");
        assertThat(story.view("web").done()).isFalse();
        b.completes("web");
        assertThat(story.view("web").done()).isTrue();

        story.restart(Duration.ofSeconds(1), false);
        story.join("c", 8);

        assertThat(story.shares("web")).isEqualTo("a=2 b=2 c=2");
    }

    @Test
    void aClusterWithNoRoomIsNamedAndDelaysNoOther() {
        ScriptedMember small = story.join("small", 1);
        story.register("closed", Map.of(), List.of(), true);
        story.submit("web", WEB, DUPLICATED);
        a.completes("web");
        b.completes("web");

        assertThat(story.view("web"))
                .returns(Phase.RUNNING, WorkloadView::phase)
                .returns(false, WorkloadView::done)
                .returns(
                        "Not every cluster can take it. small: Insufficient cpu (1 node) for pod 2 of 2",
                        WorkloadView::message);
        small.add(TestFacts.node("more", 1));
        small.completes("web");
        assertThat(story.view("web")).returns(true, WorkloadView::done).returns(null, WorkloadView::message);
    }

    @Test
    void withNoClusterSelectedItWaitsAndSaysSo() {
        assertThat(story.submit(
                        "web", WEB, placement("replicas: Duplicated, clusterSelector: {matchLabels: {env: prod}}")))
                .returns(Phase.PENDING, WorkloadView::phase)
                .returns(
                        "No cluster fits. a, b: Labels do not match the cluster selector env=prod",
                        WorkloadView::message);

        story.register("b", Map.of("env", "prod"), List.of(), false);

        assertThat(story.shares("web")).isEqualTo("b=2");
    }

    @Test
    void aNarrowerSelectorRemovesACopyOnlyAfterTheOthersHaveTheRevision() {
        story.submit("web", WEB, DUPLICATED);
        a.completes("web");
        b.completes("web");

        story.submit(
                "web",
                WEB,
                placement("replicas: Duplicated, clusterSelector: {matchLabels: {federation.dev/cluster: b}}"));
        assertThat(story.revisions("web")).isEqualTo("a@1 b@2");
        b.completes("web");

        assertThat(story.revisions("web")).isEqualTo("b@2");
        assertThat(a.last()).isInstanceOf(ServerMessage.Remove.class);
        assertThat(story.view("web").done()).isTrue();
    }

    @Test
    void aJobRunsOnceInEachClusterAndSucceedsWithTheLast() {
        story.submit("smoke", job("smoke", 1, 1), DUPLICATED);
        a.completes("smoke");
        assertThat(story.phase("smoke")).isEqualTo(Phase.RUNNING);
        b.completes("smoke");

        assertThat(story.phase("smoke")).isEqualTo(Phase.SUCCEEDED);
        assertThat(Deadlines.awaitingLogs(story.state("smoke"))).hasSize(2);
        assertThat(story.join("c", 8).received(ServerMessage.Run.class)).isEmpty();
    }

    @Test
    void aJobDoesNotSucceedWhileAClusterThatWithdrewItIsOwedItsRun() {
        story.submit("smoke", job("smoke", 1, 1), DUPLICATED);
        a.completes("smoke");
        b.refuses("smoke", false);
        b.ends("smoke", Report.Ending.WITHDRAWN);
        assertThat(story.view("smoke").message()).contains("b: quota exceeded");

        story.pass(Duration.ofSeconds(61));
        b.completes("smoke");

        assertThat(story.phase("smoke")).isEqualTo(Phase.SUCCEEDED);
    }

    @Test
    void aJobFailsWithItsFirstCluster() {
        story.submit("smoke", job("smoke", 1, 1), DUPLICATED);

        b.reports("smoke", Report.Start.BOUND, RunnableStatus.State.FAILED);

        assertThat(story.view("smoke"))
                .returns(3, WorkloadView::exitCode)
                .returns("b: it exited with 3", WorkloadView::message);
    }

    @Test
    void aLostClusterIsNotWaitedForKeepsItsCopyAndCatchesUp() {
        story.submit("web", WEB, DUPLICATED);
        a.completes("web");
        b.completes("web");
        story.silence(b);
        story.pass(Story.LOST_AFTER.plusSeconds(1));

        story.submit("web", deployment("web", 3, 1), DUPLICATED);
        a.completes("web");
        assertThat(story.view("web").done()).isTrue();
        ScriptedMember back = story.connect("b", TestFacts.nodes(8));

        assertThat(back.received(ServerMessage.Remove.class)).isEmpty();
        assertThat(story.revisions("web")).isEqualTo("a@2 b@2");
    }

    @Test
    void deletingWaitsForEveryCluster() {
        story.submit("web", WEB, DUPLICATED);
        story.delete("web", false);

        a.ends("web", Report.Ending.REMOVED);
        assertThat(story.view("web").message()).contains("cluster b");
        b.ends("web", Report.Ending.REMOVED);
        assertThat(story.exists("web")).isFalse();
    }

    @Test
    void anOverrideIsAppliedBeforeFitIsJudged() {
        story.submit("web", WEB, placement("""
                replicas: Duplicated, overrides: [
                 {clusterSelector: {matchLabels: {federation.dev/cluster: a}}, target: {kind: Deployment, name: web},
                  patch: [{op: replace, path: /spec/replicas, value: 5}]},
                 {clusterSelector: {matchLabels: {federation.dev/cluster: b}}, target: {kind: Deployment, name: web},
                  patch: [{op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 6}]}]
                """));

        assertThat(story.shares("web")).isEqualTo("a=5");
        assertThat(story.cluster("a").used()).containsEntry("cpu", "5");
        assertThat(story.view("web").message()).contains("b: Insufficient cpu");
    }

    @Test
    void overridesThatCannotGoTogetherRuleOutTheClusterThatSelectsBoth() {
        story.register("a", Map.of("x", "1", "y", "1"), List.of(), false);

        story.submit("web", WEB, placement("""
                replicas: Duplicated, overrides: [
                 {clusterSelector: {matchLabels: {x: '1'}}, target: {kind: Deployment},
                  patch: [{op: remove, path: /spec/replicas}]},
                 {clusterSelector: {matchLabels: {'y': '1'}}, target: {kind: Deployment},
                  patch: [{op: remove, path: /spec/replicas}]}]
                """));

        assertThat(story.shares("web")).isEqualTo("b=2");
        assertThat(story.view("web").message()).contains("a: spec.overrides[1].patch[0]");
    }

    @Test
    void aServiceDoesNotComeBackAfterTheJobThatReplacedItHasSucceeded() {
        story.submit("web", WEB, DUPLICATED);
        a.completes("web");
        b.completes("web");
        story.submit("web", job("last", 1, 1));
        assertThat(story.shares("web")).isEqualTo("a=1 [b=2]");

        a.completes("web");
        b.ends("web", Report.Ending.REMOVED);

        assertThat(story.phase("web")).isEqualTo(Phase.SUCCEEDED);
        assertThat(story.revisions("web")).isEqualTo("a@2");
    }
}
