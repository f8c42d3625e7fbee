package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.withGpus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.PodFact;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScalingUpTest {
    private static final NodePool GPUS = new NodePool(
            "gpu",
            Map.of("pool", "gpu"),
            List.of(),
            TestFacts.resources("pods=110,cpu=64,nvidia.com/gpu=8"),
            2,
            Duration.ofMinutes(4));

    private final Story story = new Story();
    private final ScriptedMember cloud = story.join("cloud");
    private final ScriptedMember lab = story.join("lab", 4);

    @BeforeEach
    void declare() {
        story.register("cloud", 1, GPUS);
    }

    @Test
    void aPoolAtZeroIsTriedWaitedForAndThenGivenUp() {
        assertThat(train("one")).returns(Phase.PLACED, WorkloadView::phase).returns("ScalingUp", WorkloadView::reason);
        assertThat(story.where("one")).isEqualTo("cloud");
        lab.add(TestFacts.gpuNode("late", 8));

        story.pass(Duration.ofSeconds(269));
        assertThat(cloud.received(ServerMessage.Withdraw.class)).isEmpty();
        story.pass(Duration.ofSeconds(1));
        cloud.ends("one", Report.Ending.WITHDRAWN);

        assertThat(story.where("one")).isEqualTo("lab");
    }

    @Test
    void realRoomAnywhereComesFirstEvenBeforeAPreferredCluster() {
        story.submit(
                "small",
                job("small", 1, 1),
                Yaml.placement("prefer: [{matchLabels: {federation.dev/cluster: cloud}}]"));

        assertThat(story.where("small")).isEqualTo("lab");
    }

    @Test
    void declaredRoomIsPromisedOnceAlsoAfterARestartAndWhenItsNodeComes() {
        train("one");
        train("two");
        assertThat(train("three").message())
                .contains(
                        "cloud: The cluster has no nodes",
                        "Even with the nodes that it can add: Insufficient nvidia.com/gpu");

        story.restart(Duration.ZERO, false);
        ScriptedMember back = story.connect("cloud", List.of());
        back.add(TestFacts.gpuNode("first", 8));
        assertThat(story.phase("three")).isEqualTo(Phase.PENDING);
        assertThat(story.cluster("cloud").nodes()).isEqualTo(1);

        back.completes("one");
        assertThat(story.where("three")).isEqualTo("cloud");
    }

    @Test
    void aNodeWhosePodsAreHeardOfFirstIsNotPromisedAgain() {
        train("one");
        cloud.add(cloud.podOf("one", 0, "first"));

        assertThat(train("two").phase()).isEqualTo(Phase.PLACED);
        assertThat(train("three").phase()).isEqualTo(Phase.PENDING);

        cloud.add(TestFacts.gpuNode("first", 8));
        assertThat(story.phase("three")).isEqualTo(Phase.PENDING);
    }

    @Test
    void aSnapshotWithPodsOnNodesThatItLacksLeavesNoneToPromise() {
        story.restart(Duration.ZERO, false);
        PodFact first = TestFacts.foreignPod("a", "first", 1);
        ScriptedMember back = story.connect("cloud", List.of(first, TestFacts.foreignPod("b", "second", 1)));
        back.add(terminating(first));
        assertThat(train("one").phase()).isEqualTo(Phase.PENDING);

        back.remove(first);
        assertThat(story.where("one")).isEqualTo("cloud");
    }

    @Test
    void anAwaitedNodeThatTurnsOutToBeOfNoPoolGivesThePoolItsRoomBack() {
        cloud.add(TestFacts.foreignPod("a", "plain", 1), TestFacts.foreignPod("b", "plain", 1));
        assertThat(train("one").phase()).isEqualTo(Phase.PLACED);
        assertThat(train("two").phase()).isEqualTo(Phase.PENDING);

        cloud.add(TestFacts.node("plain", 2));
        assertThat(story.where("two")).isEqualTo("cloud");
    }

    @Test
    void podsThatOutlastTheirNodeDoNotKeepThePoolFromReplacingIt() {
        PodFact pod = TestFacts.foreignPod("a", "first", 1);
        cloud.add(TestFacts.gpuNode("first", 8), pod);
        cloud.remove(TestFacts.gpuNode("first", 8));
        cloud.add(terminating(pod));

        assertThat(train("one").phase()).isEqualTo(Phase.PLACED);
        assertThat(train("two").phase()).isEqualTo(Phase.PLACED);
    }

    private static PodFact terminating(PodFact pod) {
        return new PodFact(pod.id(), pod.node(), pod.shape(), pod.createdAt(), pod.owner(), true);
    }

    @Test
    void aPodTooLargeForTheShapeIsNotSentThere() {
        assertThat(story.submit("huge", withGpus(job("huge", 1, 1), 9)).phase()).isEqualTo(Phase.PENDING);
    }

    @Test
    void dividedReplicasFillRealRoomBeforeAnyNodeIsAdded() {
        story.submit("web", Yaml.deployment("web", 6, 1), Yaml.placement("replicas: Divided"));

        assertThat(story.shares("web")).isEqualTo("cloud=2 lab=4");
    }

    private WorkloadView train(String name) {
        return story.submit(name, withGpus(job(name, 1, 1), 8));
    }

    @Test
    void anUpdateThatKeepsThePodsKeepsTheTimeForTheirNodes() {
        String web = Yaml.deployment("web", 1, 32);
        story.submit("web", web);
        story.submit("web", web, Yaml.configMap("settings", "on"));

        story.pass(Duration.ofMinutes(4));

        assertThat(story.revisions("web")).isEqualTo("cloud@2");
        assertThat(cloud.received(ServerMessage.Withdraw.class)).isEmpty();
    }
}
