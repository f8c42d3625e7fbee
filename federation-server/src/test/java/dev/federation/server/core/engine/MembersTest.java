package dev.federation.server.core.engine;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.Remains;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MembersTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    private ClusterState state() {
        return story.cluster("a").state();
    }

    private void runWeb() {
        story.submit("web", deployment("web", 2, 1));
        a.reports("web", BOUND, State.AVAILABLE);
    }

    @Test
    void aClusterIsPendingUntilItsFirstSnapshot() {
        story.register("b", Map.of(), List.of(), false);
        ScriptedMember b = story.dial("b").hello("uid-b");
        assertThat(story.cluster("b").state()).isEqualTo(ClusterState.PENDING);

        b.sync(TestFacts.nodes(1, 1));

        assertThat(story.cluster("b"))
                .extracting(ClusterView::state, ClusterView::nodes)
                .containsExactly(ClusterState.READY, 2);
    }

    @Test
    void silenceMakesAClusterStaleAndThenLostAndDeletesNothing() {
        runWeb();
        story.silence(a);

        story.pass(Story.STALE_AFTER.minusSeconds(1));
        assertThat(state()).isEqualTo(ClusterState.READY);
        story.pass(Duration.ofSeconds(1));
        assertThat(state()).isEqualTo(ClusterState.STALE);
        assertThat(a.closedBecause).contains("15s");
        story.pass(Story.LOST_AFTER.minus(Story.STALE_AFTER));
        assertThat(state()).isEqualTo(ClusterState.LOST);

        ScriptedMember back = story.connect("a", TestFacts.nodes(4));
        assertThat(state()).isEqualTo(ClusterState.READY);
        assertThat(back.received)
                .extracting(message -> message.getClass().getSimpleName())
                .containsExactly("Welcome", "Run", "OrdersComplete");
    }

    @Test
    void whatCannotBeSeenIsUnknownUntilItIsReportedAgain() {
        runWeb();
        Instant lastSeen = story.cluster("a").lastSeen();

        a.disconnect();
        assertThat(story.view("web"))
                .extracting(WorkloadView::phase, WorkloadView::done)
                .containsExactly(Phase.UNKNOWN, false);
        assertThat(story.view("web").placements())
                .extracting(PlacementView::readyReplicas, PlacementView::lastSeen)
                .containsExactly(tuple(0, lastSeen));

        ScriptedMember back = story.connect("a", TestFacts.nodes(4));
        assertThat(story.phase("web")).isEqualTo(Phase.UNKNOWN);
        back.reports("web", BOUND, State.AVAILABLE);
        assertThat(story.phase("web")).isEqualTo(Phase.RUNNING);
    }

    @Test
    void aConnectionThatIsCutAndMadeAgainGoesUnnoticed() {
        runWeb();

        a.drop();
        assertThat(story.submit("p", pod("p", 1)).phase())
                .as("while the agent may be dead")
                .isEqualTo(Phase.PENDING);
        story.pass(Duration.ofSeconds(4));
        ScriptedMember back = story.dial("a").hello("uid-a");
        story.pass(Duration.ofSeconds(4));
        assertThat(state()).isEqualTo(ClusterState.READY);
        back.sync(TestFacts.nodes(4));
        story.pass(Story.STALE_AFTER);

        assertThat(state()).isEqualTo(ClusterState.READY);
        assertThat(story.phase("web")).isEqualTo(Phase.RUNNING);
        assertThat(story.phase("p")).isEqualTo(Phase.PLACED);
    }

    @Test
    void anAgentThatIsNotBackWithinAHeartbeatLeavesItsClusterStale() {
        runWeb();

        a.drop();
        story.pass(Story.STALE_AFTER.dividedBy(3));

        assertThat(state()).isEqualTo(ClusterState.STALE);
        assertThat(story.phase("web")).isEqualTo(Phase.UNKNOWN);
    }

    @Test
    void aConnectionThatIsCutAfterALongSilenceGetsNoFurtherTime() {
        runWeb();
        story.silence(a);
        story.pass(Story.STALE_AFTER.minusSeconds(1));

        a.drop();
        story.pass(Duration.ofSeconds(1));

        assertThat(story.phase("web")).isEqualTo(Phase.UNKNOWN);
    }

    @Test
    void anAgentThatKeepsDiallingAndSendsNoSnapshotLeavesItsClusterStale() {
        runWeb();

        a.drop();
        for (int second = 0; second < Story.STALE_AFTER.toSeconds(); second++) {
            story.dial("a").hello("uid-a").drop();
            story.pass(Duration.ofSeconds(1));
        }

        assertThat(state()).isEqualTo(ClusterState.STALE);
        assertThat(story.phase("web")).isEqualTo(Phase.UNKNOWN);
    }

    /** A live socket does not prove that the agent's watches work. */
    @Test
    void anAgentThatCannotSeeItsClusterTakesNoWork() {
        story.turn(plane -> plane.agents().heartbeat(a, new AgentMessage.Heartbeat("the pod watch is down")));
        story.pass(Duration.ofSeconds(3));

        assertThat(story.cluster("a").message()).contains("the pod watch is down");
        assertThat(story.submit("p", pod("p", 1)).phase()).isEqualTo(Phase.PENDING);
        a.sync(TestFacts.nodes(4));
        assertThat(story.phase("p")).isEqualTo(Phase.PLACED);
    }

    /** Otherwise repeated restarts could keep a dead cluster from ever being lost. */
    @Test
    void silenceCountsOnlyWhileAServerListensAndIsNotForgotten() {
        a.disconnect();
        story.pass(Duration.ofMinutes(4));

        story.restart(Duration.ofDays(1), false);
        story.pass(Duration.ofSeconds(50));
        assertThat(state()).isEqualTo(ClusterState.STALE);
        story.pass(Duration.ofSeconds(25));
        assertThat(state()).isEqualTo(ClusterState.LOST);
    }

    /** Otherwise a server outage would evict the work of every cluster. */
    @Test
    void afterARestartAClusterTakesNoWorkAndItsAgentHasAWhileToReturn() {
        runWeb();

        story.restart(Duration.ofHours(1), false);
        assertThat(story.submit("p", pod("p", 1)).phase()).isEqualTo(Phase.PENDING);
        assertThat(story.phase("web")).isEqualTo(Phase.RUNNING);

        story.pass(Story.STALE_AFTER);
        assertThat(story.phase("web")).isEqualTo(Phase.UNKNOWN);
    }

    @Test
    void aGapInTheDeltasForcesAResync() {
        story.turn(plane ->
                plane.agents().delta(a, new AgentMessage.Delta(2, TestFacts.nodes(4, 4), List.of(), List.of())));

        assertThat(a.closedBecause).contains("a new snapshot is needed");
        assertThat(story.cluster("a"))
                .extracting(ClusterView::state, ClusterView::nodes)
                .containsExactly(ClusterState.STALE, 1);
    }

    @Test
    void aRegistrationBelongsToOneClusterAndOneAgentAtATime() {
        assertThat(story.dial("a").hello("uid-a").closedBecause).isEqualTo("Another agent is connected for a");
        assertThat(state()).isEqualTo(ClusterState.READY);

        story.restart(Duration.ZERO, false);
        assertThat(story.dial("a").hello("another").closedBecause).contains("has the UID uid-a, not another");
    }

    @Test
    void aDeadClusterThatHoldsWorkIsRemovedOnlyByForceWhichListsWhatMayRemain() {
        runWeb();
        a.disconnect();

        assertThatThrownBy(() -> story.turn(plane -> plane.registry().unregister("a", false)))
                .hasMessageContaining("still holds ci/web");
        story.turn(plane -> assertThat(plane.registry().unregister("a", true).items())
                .containsExactly(new Remains.Remnant("ci", "apps/v1", "Deployment", "web", "web")));

        assertThat(story.view("web"))
                .extracting(WorkloadView::phase, WorkloadView::reason)
                .containsExactly(Phase.FAILED, "ClusterRemoved");
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
        story.restart(Duration.ZERO, false);
        story.delete("web", false);
        assertThat(story.exists("web")).isFalse();
    }
}
