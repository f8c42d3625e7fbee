package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Explanation;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.placement.PlacementQueries;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.explain.Explainer;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.demand.QueuedWorkloads;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DividingTest {
    private static final String DIVIDED = placement("replicas: Divided");

    private final Story story = new Story();
    private final Map<String, ScriptedMember> members = new TreeMap<>();

    @Test
    void whileSomeReplicasHaveNoRoomEachClusterSaysHowManyItTakesAndWhyNoMore() {
        join(2, 1, 1, 1);
        story.submit("web", deployment("web", 7, 1), DIVIDED);

        PlacementQueries queries = story.questions();
        Explainer explainer = queries.preview(
                        QueuedWorkloads.of(story.state("web")).orElseThrow(), new CycleState())
                .explainer();
        Explanation.Verdict verdict = queries.ask(explainer, "a", false, List.of(), new CycleState())
                .orElseThrow()
                .verdict();

        assertThat(verdict.fits()).isFalse();
        assertThat(verdict.replicas()).isEqualTo(2);
        assertThat(verdict.reasons()).singleElement().asString().contains("Insufficient cpu");
    }

    @Test
    void replicasAreSharedByWeightAndDoneWhenEveryClusterIs() {
        join(16, 2, 1, 1);
        story.submit("web", deployment("web", 8, 1), DIVIDED);

        assertThat(story.shares("web")).isEqualTo("a=4 b=2 c=2");
        assertThat(orderedReplicas("a")).isEqualTo(4);
        members.get("a").completes("web");
        members.get("b").completes("web");
        assertThat(story.view("web"))
                .returns(8, WorkloadView::replicas)
                .returns(6, WorkloadView::readyReplicas)
                .returns(false, WorkloadView::done);
        members.get("c").completes("web");
        assertThat(story.view("web")).returns(true, WorkloadView::done).returns(null, WorkloadView::reason);
    }

    @Test
    void aShareIsCappedByWhatFitsTheNodes() {
        story.join("a", 3, 3, 3);
        story.join("b", 32);
        story.register("a", 5);

        story.submit("web", deployment("web", 8, 2), DIVIDED);

        assertThat(story.shares("web")).isEqualTo("a=3 b=5");
    }

    @Test
    void nothingIsPlacedUntilEveryReplicaFits() {
        join(2, 1, 1);

        WorkloadView waiting = story.submit("web", deployment("web", 5, 1), DIVIDED);

        assertThat(waiting.phase()).isEqualTo(Phase.PENDING);
        assertThat(waiting.message())
                .isEqualTo("No room for 1 of the 5 replicas of Deployment web. "
                        + "a, b: Insufficient cpu (1 node) for pod 3 of 3");
        members.get("b").add(TestFacts.node("more", 1));
        assertThat(story.shares("web")).isEqualTo("a=2 b=3");
    }

    @Test
    void leftoverReplicasRotateRatherThanGoByName() {
        join(64, 1, 1, 1);

        assertThat(Stream.of("one", "two", "three").map(name -> {
                    story.submit(name, deployment(name, 4, 1), DIVIDED);
                    return story.shares(name);
                }))
                .containsExactly("a=2 b=1 c=1", "a=1 b=2 c=1", "a=1 b=1 c=2");
    }

    /** These weights take a replica from the lightest under the method of largest remainders. */
    @Test
    void growthNeverTakesAReplicaAway() {
        join(64, 6, 6, 2);
        Map<String, Integer> before = new HashMap<>();
        for (int replicas = 1; replicas <= 28; replicas++) {
            rollOut(deployment("web", replicas, 1));
            Map<String, Integer> after = story.view("web").placements().stream()
                    .collect(Collectors.toMap(PlacementView::cluster, PlacementView::replicas));

            before.forEach((cluster, had) -> assertThat(after.get(cluster)).isGreaterThanOrEqualTo(had));
            assertThat(story.view("web").replicas()).isEqualTo(replicas);
            before.putAll(after);
        }
        assertThat(story.shares("web")).isEqualTo("a=12 b=12 c=4");
    }

    @Test
    void shrinkingFollowsTheWeightsAndLeavesAClusterWithNoShare() {
        join(16, 2, 1, 1);
        rollOut(deployment("web", 8, 1));

        rollOut(deployment("web", 4, 1));
        assertThat(story.shares("web")).isEqualTo("a=2 b=1 c=1");
        rollOut(deployment("web", 1, 1));
        assertThat(story.shares("web")).isEqualTo("a=1");
        assertThat(members.get("b").last()).isInstanceOf(ServerMessage.Remove.class);
        rollOut(deployment("web", 0, 1));
        assertThat(story.shares("web")).isEqualTo("a=0");
    }

    @Test
    void anUpdateIsCreditedItsOwnRoomInFullClusters() {
        join(4, 1, 1);
        rollOut(deployment("web", 8, 1));

        rollOut(Yaml.withImage(deployment("web", 8, 1), "next"));

        assertThat(story.shares("web")).isEqualTo("a=4 b=4");
        assertThat(story.revisions("web")).isEqualTo("a@2 b@2");
    }

    @Test
    void largerPodsMoveToWhereTheyFitBeforeTheirClusterShrinks() {
        members.put("a", story.join("a", 4));
        members.put("b", story.join("b", 32));
        rollOut(deployment("web", 8, 1));

        story.submit("web", deployment("web", 8, 2), DIVIDED);
        assertThat(story.shares("web")).isEqualTo("a=4 b=6");
        members.get("b").completes("web");
        assertThat(story.shares("web")).isEqualTo("a=2 b=6");
    }

    @Test
    void severalDeploymentsFitTogetherAndEachIsDivided() {
        join(4, 1, 1);

        story.submit("shop", deployment("api", 2, 3), deployment("web", 2, 1), DIVIDED);

        assertThat(story.shares("shop")).isEqualTo("a=2 b=2");
        assertThat(story.cluster("a").used()).containsEntry("cpu", "4");
    }

    @Test
    void aPreferredTierIsFilledFirstAndAWeightOfZeroGetsNothing() {
        join(4, 1, 1, 0);

        story.submit(
                "web",
                deployment("web", 6, 1),
                placement("replicas: Divided, prefer: [{matchLabels: {federation.dev/cluster: b}}]"));

        assertThat(story.shares("web")).isEqualTo("a=2 b=4");
    }

    @Test
    void aShareThatDoesNotStartGoesToTheOthers() {
        join(16, 1, 1);
        story.submit("web", deployment("web", 4, 1), DIVIDED);
        members.get("a").completes("web");

        members.get("b").refuses("web", false);
        assertThat(story.shares("web")).isEqualTo("a=2 b=2");
        members.get("b").ends("web", Report.Ending.WITHDRAWN);

        assertThat(story.shares("web")).isEqualTo("a=4");
        assertThat(members.get("a").delegation("web").objects().get(0).tenure()).isEqualTo(Delegation.Tenure.RESIZED);
    }

    @Test
    void aReportOnTheEarlierShareDoesNotCountForTheNewOne() {
        join(16, 1, 1);
        rollOut(deployment("web", 4, 1));
        Report late = members.get("a").progress("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE);

        story.drain("b");
        members.get("a").report(late);

        assertThat(story.shares("web")).isEqualTo("a=4 [b=2]");
        assertThat(story.view("web").done()).isFalse();
    }

    @Test
    void everyShareIsHeldWhileThePermitIsAwaited() {
        join(2, 1, 1);
        story.define("scan", CheckType.EXTERNAL, true, "");
        story.submit("web", deployment("web", 4, 1), DIVIDED);

        assertThat(Stream.of("a", "b").map(name -> story.cluster(name).held().get("cpu")))
                .containsOnly("2");
        assertThat(members.get("a").received(ServerMessage.Run.class)).isEmpty();
        story.answer("web", "scan", 1, CheckOutcome.PASSED);
        assertThat(story.shares("web")).isEqualTo("a=2 b=2");
    }

    @Test
    void aBundleThatComesTogetherKeepsItsOtherCopiesUntilOneClusterHasItAll() {
        join(16, 1, 1);
        rollOut(deployment("web", 4, 1));

        story.submit("web", deployment("web", 4, 1));
        assertThat(story.shares("web")).isEqualTo("a=4 [b=2]");
        members.get("a").completes("web");
        assertThat(story.shares("web")).isEqualTo("a=4");
    }

    @Test
    void growthLeavesTheReplicasOnANodeThatTakesNoNewPods() {
        join(16, 2, 1, 1);
        rollOut(deployment("web", 8, 1));
        NodeFact open = TestFacts.node("n0", 16);
        members.get("b").add(new NodeFact("n0", open.labels(), List.of(), true, open.allocatable()));

        rollOut(deployment("web", 9, 1));

        assertThat(story.shares("web")).isEqualTo("a=5 b=2 c=2");
    }

    @Test
    void aHaltedRevisionTakesNoReplicaFromTheOneBefore() {
        join(16, 1, 1);
        rollOut(deployment("web", 8, 1));
        story.join("c", 16);

        story.submit(
                "web",
                Yaml.withImage(deployment("web", 12, 1), "bad"),
                placement("replicas: Divided, rollout: {progressDeadline: 10s}"));
        story.pass(Duration.ofSeconds(11));

        assertThat(story.view("web").reason()).isEqualTo("ProgressDeadlineExceeded");
        assertThat(story.shares("web")).isEqualTo("a=4 b=4 c=4");
    }

    @Test
    void aSurplusGoesFromTheClusterThatTheNamespaceMayStillUse() {
        join(4, 1);
        rollOut(deployment("web", 4, 1));
        ScriptedMember b = story.join("b", 1);
        story.drain("a");
        b.completes("web");
        assertThat(story.shares("web")).contains("[a=4]", "b=1");
        story.confine(Story.key("web").namespace(), "federation.dev/cluster!=a");

        story.register("a", 1);

        assertThat(story.shares("web")).isEqualTo("a=4");
        assertThat(story.view("web").done()).isTrue();
    }

    private void join(int cpus, int... weights) {
        for (int i = 0; i < weights.length; i++) {
            String name = String.valueOf((char) ('a' + i));
            members.put(name, story.join(name, cpus));
            story.register(name, weights[i]);
        }
    }

    private void rollOut(String deployment) {
        story.submit("web", deployment, DIVIDED);
        for (int round = 0; round < members.size(); round++) {
            story.view("web").placements().stream()
                    .map(PlacementView::cluster)
                    .filter(cluster -> story.state("web").attemptIn(cluster).isPresent())
                    .forEach(cluster -> members.get(cluster).completes("web"));
        }
        assertThat(story.view("web").done()).isTrue();
    }

    private int orderedReplicas(String cluster) {
        return members.get(cluster)
                .delegation("web")
                .objects()
                .get(0)
                .document()
                .at("/spec/replicas")
                .intValue();
    }
}
