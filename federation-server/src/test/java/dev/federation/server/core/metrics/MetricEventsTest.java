package dev.federation.server.core.metrics;

import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.fleet.MemberMetrics;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Order;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MetricEventsTest {
    private static final String GATED = placement("checks: [ok], permit: {timeout: 1m}");

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);
    private final ScriptedMember b = story.join("b", 4);

    @Test
    void aJobIsCountedOnceAtEachStepAndItsWaitIsTimedFromItsSubmission() {
        story.submit("j", job("j", 1, 6));
        story.pass(Duration.ofSeconds(7));
        a.sync(TestFacts.nodes(8));
        story.pass(Duration.ofSeconds(2));
        bind(a, "j");
        bind(a, "j");
        a.reports("j", Report.Start.BOUND, RunnableStatus.State.FAILED);

        assertThat(story.occurred(MetricEvent.Submitted.class)).hasSize(1);
        assertThat(story.occurred(MetricEvent.Decided.class))
                .extracting(MetricEvent.Decided::filters)
                .containsExactly(List.of("NodeResourcesFit", "NodeResourcesFit"), List.of());
        assertThat(story.occurred(MetricEvent.Placed.class)).containsExactly(new MetricEvent.Placed("a"));
        assertThat(story.occurred(MetricEvent.Bound.class))
                .containsExactly(new MetricEvent.Bound(Duration.ofSeconds(9)));
        assertThat(story.occurred(MetricEvent.Finished.class)).containsExactly(new MetricEvent.Finished(false));
    }

    @Test
    void aRestartAndARepeatedSubmissionCountNothingAgain() {
        story.submit("j", job("j", 1, 1));
        story.restart(Duration.ZERO, false);
        story.connect("a", TestFacts.nodes(4));
        story.submit("j", job("j", 1, 1));

        assertThat(story.occurred(MetricEvent.Submitted.class)).hasSize(1);
        assertThat(story.occurred(MetricEvent.Placed.class)).hasSize(1);
    }

    @Test
    void aWaitForAPermitEndsInOneOfFourWays() {
        story.define("ok", CheckType.EXTERNAL, false, "");
        List.of("p", "q", "r", "s").forEach(name -> story.submit(name, pod(name, 1), GATED));
        story.pass(Duration.ofSeconds(5));
        story.answer("p", "ok", 1, CheckOutcome.PASSED);
        story.answer("q", "ok", 1, CheckOutcome.FAILED);
        story.delete("r", false);
        story.pass(Duration.ofSeconds(55));

        assertThat(story.occurred(MetricEvent.PermitEnded.class))
                .extracting(ended -> ended.how() + " " + ended.after().toSeconds())
                .containsExactly("PASSED 5", "FAILED 5", "ABANDONED 5", "TIMED_OUT 60");
    }

    @Test
    void aRaceIsWonLostOrAbandonedAndOnlyItsWinnerIsAPlacement() {
        String racing = placement("candidates: 2");
        story.submit("won", job("won", 1, 1), racing);
        b.reservation("won", Report.Room.RESERVED, null);
        story.submit("lost", job("lost", 1, 1), racing);
        a.reservation("lost", Report.Room.REFUSED, "no");
        b.reservation("lost", Report.Room.REFUSED, "no");
        story.submit("left", job("left", 1, 1), racing);
        story.cancel("left", null);

        assertThat(story.occurred(MetricEvent.RaceEnded.class))
                .extracting(MetricEvent.RaceEnded::how)
                .containsExactly(MetricEvent.RaceEnd.WON, MetricEvent.RaceEnd.LOST, MetricEvent.RaceEnd.ABANDONED);
        assertThat(story.occurred(MetricEvent.Placed.class)).containsExactly(new MetricEvent.Placed("b"));
    }

    @Test
    void aWithdrawalNamesItsCauseAndAMoveOnRequestIsNotCountedAsOne() {
        story.submit("refused", job("refused", 1, 1));
        story.submit("slow", job("slow", 1, 1));
        story.submit("moved", job("moved", 1, 1));
        a.refuses("refused", false);
        story.pass(Duration.ofSeconds(1));
        story.turn(plane -> plane.rescheduler().reschedule(Story.key("moved"), false));
        story.pass(Duration.ofSeconds(30));

        assertThat(story.state("moved").staying().get(0).goal()).isEqualTo(Order.Goal.WITHDRAW);
        assertThat(story.occurred(MetricEvent.Withdrawn.class))
                .containsExactly(
                        new MetricEvent.Withdrawn("a", MetricEvent.WithdrawalCause.REFUSED),
                        new MetricEvent.Withdrawn("b", MetricEvent.WithdrawalCause.NOT_STARTED));
    }

    @Test
    void onlyAnOrderThatCountsOnNodesToComeIsAScaleUp() {
        story.register(
                "a",
                1,
                new NodePool(
                        "big",
                        Map.of("pool", "big"),
                        List.of(),
                        TestFacts.resources("pods=9,cpu=64"),
                        1,
                        Duration.ofMinutes(4)));
        story.submit("small", job("small", 1, 1));
        story.submit("large", job("large", 1, 32));
        bind(a, "large");

        assertThat(story.occurred(MetricEvent.ScalingUp.class)).containsExactly(new MetricEvent.ScalingUp("a"));
    }

    @Test
    void aDrainedAttemptIsCountedOnceAndIsLeavingUntilItIsReplaced() {
        story.submit("web", Yaml.deployment("web", 1, 1));
        a.completes("web");
        story.drain("a");
        story.drain("a");

        assertThat(story.occurred(MetricEvent.Evicted.class))
                .containsExactly(new MetricEvent.Evicted("a", EvictionReason.DRAINED));
        story.turn(plane -> assertThat(plane.registry().metrics())
                .extracting(MemberMetrics::leaving)
                .containsExactly(1, 0));
        b.completes("web");
        story.turn(plane -> assertThat(plane.registry().metrics())
                .extracting(MemberMetrics::leaving)
                .containsExactly(0, 0));
    }

    @Test
    void aRolloutCountsAsHaltedUntilTheNextRevision() {
        story.submit("web", Yaml.deployment("web", 1, 1));
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.pass(Duration.ofMinutes(10));
        story.turn(plane -> assertThat(plane.workloads().counts().halted()).isOne());

        story.submit("web", Yaml.deployment("web", 2, 1));
        story.turn(plane -> assertThat(plane.workloads().counts().halted()).isZero());
    }

    private static void bind(ScriptedMember member, String name) {
        Report.Progress progress = member.progress(name, Report.Start.BOUND, RunnableStatus.State.RUNNING);
        RunnableStatus job = progress.runnables().get(0);
        List<PodStatus> pods = List.of(new PodStatus(name + "-0", "n0", "Running", null, null));
        member.report(new Report.Progress(
                progress.attempt(),
                1,
                true,
                Report.Start.BOUND,
                null,
                List.of(new RunnableStatus(job.ref(), job.digest(), job.state(), 1, 0, null, null, null, pods))));
    }
}
