package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.status.WaitCondition;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RollingOutTest {
    private static final String TERMS = placement("replicas: Duplicated, rollout: {progressDeadline: 1m}");
    private static final String GOOD = deployment("web", 2, 1);
    private static final String NEXT = withImage(GOOD, "next");

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);
    private final ScriptedMember b = story.join("b", 8);
    private final ScriptedMember c = story.join("c", 8);

    @BeforeEach
    void rollOutTheFirstRevision() {
        story.submit("web", GOOD, TERMS);
        List.of(a, b, c).forEach(member -> member.completes("web"));
    }

    @Test
    void oneClusterIsUpdatedAtATime() {
        story.submit("web", NEXT, TERMS);
        assertThat(story.revisions("web")).isEqualTo("a@2 b@1 c@1");
        assertThat(story.view("web").message()).isEqualTo("Revision 2 has gone to 1 of 3 clusters");
        a.completes("web");
        assertThat(story.revisions("web")).isEqualTo("a@2 b@2 c@1");
        b.completes("web");
        assertThat(story.view("web").done()).isFalse();
        c.completes("web");
        assertThat(story.view("web").done()).isTrue();
    }

    @Test
    void maxConcurrentClustersAreUpdatedAtATime() {
        story.submit("web", NEXT, placement("replicas: Duplicated, rollout: {maxConcurrent: 2}"));

        assertThat(story.revisions("web")).isEqualTo("a@2 b@2 c@1");
    }

    @Test
    void theDeadlineSurvivesARestartHaltsTheRestForGoodAndFailsTheWait() {
        story.submit("web", NEXT, TERMS);
        story.pass(Duration.ofSeconds(50));
        story.restart(Duration.ZERO, false);
        List<ScriptedMember> back = Stream.of("a", "b", "c")
                .map(name -> story.connect(name, TestFacts.nodes(8)))
                .toList();
        story.pass(Duration.ofSeconds(9));
        assertThat(WaitCondition.outOfReach(story.state("web"))).isFalse();

        story.pass(Duration.ofSeconds(1));
        assertThat(WaitCondition.outOfReach(story.state("web"))).isTrue();
        assertThat(story.view("web"))
                .returns("ProgressDeadlineExceeded", WorkloadView::reason)
                .returns("a: Not available within 1m. The rollout has halted before b, c", WorkloadView::message);
        back.get(0).completes("web");
        assertThat(story.revisions("web")).isEqualTo("a@2 b@1 c@1");
        assertThat(story.occurred(MetricEvent.Halted.class)).hasSize(1);
    }

    @Test
    void aRevisionThatItsFirstClusterFindsInvalidHaltsAtOnce() {
        story.submit("web", NEXT, TERMS);

        a.refuses("web", true);

        assertThat(WaitCondition.outOfReach(story.state("web"))).isTrue();
        assertThat(story.revisions("web")).isEqualTo("a@2 b@1 c@1");
    }

    @Test
    void aClusterThatJoinsDuringAHaltGetsTheRevisionBefore() {
        haltInA();

        story.join("d", 8);

        assertThat(story.revisions("web")).isEqualTo("a@2 b@1 c@1 d@1");
    }

    @Test
    void theNextRevisionGoesFirstToTheClusterInTrouble() {
        story.submit("web", NEXT, TERMS);
        a.completes("web");
        story.pass(Duration.ofMinutes(1));

        story.submit("web", GOOD, TERMS);

        assertThat(story.revisions("web")).isEqualTo("a@2 b@3 c@1");
        assertThat(WaitCondition.outOfReach(story.state("web"))).isFalse();
    }

    @Test
    void aRerunTriesAHaltedRevisionAgainInPlace() {
        haltInA();

        story.rerun("web", NEXT, TERMS);

        assertThat(story.revisions("web")).isEqualTo("a@3 b@1 c@1");
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
    }

    @Test
    void aClusterThatDropsOutOfSightMidUpdateLetsNoOtherFollow() {
        story.submit("web", NEXT, TERMS);

        a.disconnect();
        story.pass(Duration.ofMinutes(2));

        assertThat(story.revisions("web")).isEqualTo("a@2 b@1 c@1");
        assertThat(story.phase("web")).isEqualTo(Phase.UNKNOWN);
    }

    @Test
    void aSilentClusterIsPassedOver() {
        a.disconnect();

        story.submit("web", NEXT, TERMS);
        b.completes("web");

        assertThat(story.revisions("web")).isEqualTo("a@1 b@2 c@2");
    }

    @Test
    void theOldRevisionRunsOnAndSpreadsWhileTheNewWaitsForItsPermit() {
        story.define("scan", CheckType.EXTERNAL, true, "");
        story.submit("web", NEXT, TERMS);
        story.join("d", 8).completes("web");
        assertThat(story.revisions("web")).isEqualTo("a@1 b@1 c@1 d@1");

        story.answer("web", "scan", 2, CheckOutcome.PASSED);

        assertThat(story.revisions("web")).isEqualTo("a@2 b@1 c@1 d@1");
    }

    @Test
    void aHaltInTheOnlyClusterIsLiftedIfTheRevisionComesUpAfterAll() {
        story.submit("api", deployment("api", 1, 1));
        a.reports("api", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.pass(Duration.ofMinutes(10));
        assertThat(WaitCondition.outOfReach(story.state("api"))).isTrue();

        a.completes("api");

        assertThat(story.view("api")).returns(true, WorkloadView::done).returns(null, WorkloadView::reason);
    }

    @Test
    void aRevisionThatNeverBecameAvailableIsNoFallback() {
        story.submit("web", NEXT, TERMS);
        story.submit("web", withImage(GOOD, "worse"), TERMS);
        story.pass(Duration.ofMinutes(1));

        story.join("d", 8);

        assertThat(story.revisions("web")).isEqualTo("a@3 b@1 c@1 d@1");
    }

    @Test
    void anUpdatedClusterThatStopsBeingAvailableHaltsTheRestInTime() {
        story.submit("web", NEXT, TERMS);
        a.completes("web");
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        b.completes("web");

        story.pass(Duration.ofMinutes(1));

        assertThat(story.revisions("web")).isEqualTo("a@2 b@2 c@1");
        assertThat(WaitCondition.outOfReach(story.state("web"))).isTrue();
    }

    @Test
    void anUpdatedClusterThatFallsSilentHoldsUpNoOther() {
        story.submit("web", NEXT, TERMS);
        a.completes("web");
        a.disconnect();

        b.completes("web");

        assertThat(story.revisions("web")).isEqualTo("a@2 b@2 c@2");
    }

    @Test
    void aNewClusterThatTheQuotaCannotAffordHoldsUpNoUpdate() {
        story.agree("ci", "cpu=6", 1);
        story.join("d", 8);

        story.submit("web", NEXT, TERMS);
        List.of(a, b, c).forEach(member -> member.completes("web"));

        assertThat(story.revisions("web")).isEqualTo("a@2 b@2 c@2");
        assertThat(story.view("web").reason()).isEqualTo("OverQuota");
    }

    @Test
    void theRevisionBeforeIsKeptUpAfterAJobOfTheNewOneFails() {
        story.submit("web", NEXT, Yaml.job("migrate", 1, 1), TERMS);
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE, RunnableStatus.State.FAILED);

        story.join("d", 8);

        assertThat(story.phase("web")).isEqualTo(Phase.FAILED);
        assertThat(story.revisions("web")).isEqualTo("a@2 b@1 c@1 d@1");
    }

    @Test
    void aRevisionThatFollowsAFailedOneGoesToOneClusterAtATimeToo() {
        story.submit("api", deployment("api", 1, 1), Yaml.job("migrate", 1, 1));
        a.reports("api", Report.Start.BOUND, RunnableStatus.State.AVAILABLE, RunnableStatus.State.FAILED);

        story.submit("api", deployment("api", 2, 1), TERMS);

        assertThat(story.revisions("api")).isEqualTo("a@2");
    }

    private void haltInA() {
        story.submit("web", NEXT, TERMS);
        story.pass(Duration.ofMinutes(1));
    }

    @Test
    void newlySelectedClustersWaitUntilTheRevisionHasProvedItself() {
        story.submit("api", deployment("api", 1, 1));
        a.reports("api", Report.Start.BOUND, RunnableStatus.State.RUNNING);

        story.submit("api", deployment("api", 2, 1), TERMS);
        assertThat(story.revisions("api")).isEqualTo("a@2");

        a.completes("api");
        assertThat(story.revisions("api")).isEqualTo("a@2 b@2 c@2");
    }

    @Test
    void aHaltedRevisionThatFollowsAFailedOneDoesNotSpread() {
        story.submit("api", deployment("api", 1, 1), Yaml.job("migrate", 1, 1));
        a.reports("api", Report.Start.BOUND, RunnableStatus.State.AVAILABLE, RunnableStatus.State.FAILED);
        a.disconnect();
        story.submit("api", deployment("api", 2, 1), TERMS);
        b.reports("api", Report.Start.BOUND, RunnableStatus.State.RUNNING);

        story.pass(Duration.ofMinutes(1));

        assertThat(story.revisions("api")).isEqualTo("a@1 b@2");
    }

    @Test
    void aBundleThatNowKeepsTogetherStaysWhereItsJobIs() {
        String migrate = Yaml.job("migrate", 1, 1);
        story.submit("web", NEXT, migrate);
        assertThat(story.revisions("web")).isEqualTo("a@2 b@1 c@1");

        story.submit("web", GOOD, migrate, placement("prefer: [{matchLabels: {federation.dev/cluster: b}}]"));

        assertThat(story.revisions("web")).isEqualTo("a@3 b@1 c@1");
    }
}
