package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodFact;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.status.WaitCondition;
import dev.federation.server.support.TestFacts;
import java.util.List;
import org.junit.jupiter.api.Test;

class RevisionsTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    private void runWeb(String... documents) {
        story.submit("web", documents);
        a.delta(List.of(a.podOf("web", 0, "n0")), List.of(), a.progress("web", BOUND, State.AVAILABLE));
    }

    @Test
    void theSameContentAgainHasNoEffect() {
        story.submit("j", job("j", 1, 1));
        a.reports("j", BOUND, State.SUCCEEDED);

        assertThat(story.submit("j", job("j", 1, 1)))
                .extracting(WorkloadView::revision, WorkloadView::phase)
                .containsExactly(1, Phase.SUCCEEDED);
        assertThat(a.received(ServerMessage.Run.class)).hasSize(1);
    }

    @Test
    void aRunningJobCannotBeReplaced() {
        story.submit("j", job("j", 1, 1));

        assertThatThrownBy(() -> story.submit("j", job("j", 1, 2)))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining("Job j has not finished in cluster a");
        assertThat(story.view("j").revision()).isEqualTo(1);
    }

    @Test
    void aChangedJobIsPlacedAfreshEvenIfItsFinishedRunCannotBeReached() {
        story.submit("j", job("j", 1, 1));
        a.reports("j", BOUND, State.FAILED);
        story.join("b", 4);
        a.disconnect();

        assertThat(story.submit("j", job("j", 1, 2)))
                .extracting(WorkloadView::phase, WorkloadView::exitCode)
                .containsExactly(Phase.PLACED, null);

        assertThat(story.view("j").placements())
                .extracting(PlacementView::cluster, PlacementView::attempt, PlacementView::revision)
                .containsExactly(tuple("b", 2, 2));
        assertThat(story.connect("a", TestFacts.nodes(4)).received(ServerMessage.Remove.class))
                .hasSize(1);
    }

    @Test
    void anUnchangedJobIsNotRunAgainForAChangedCompanion() {
        story.submit("j", job("j", 1, 4), configMap("c", "x"));
        a.reports("j", BOUND, State.SUCCEEDED);

        story.submit("j", job("j", 1, 4), configMap("c", "y"));
        assertThat(a.received(ServerMessage.Run.class)).hasSize(1);

        assertThat(story.view("j"))
                .extracting(WorkloadView::revision, WorkloadView::phase)
                .containsExactly(2, Phase.SUCCEEDED);
    }

    @Test
    void rerunRunsAFinishedWorkloadAgainAndLeavesARunningOneAlone() {
        story.submit("j", job("j", 1, 1));
        story.rerun("j", job("j", 1, 1));
        assertThat(story.view("j").revision()).isEqualTo(1);
        a.reports("j", BOUND, State.SUCCEEDED);

        story.rerun("j", job("j", 1, 1));
        a.ends("j", Report.Ending.REMOVED);

        assertThat(a.delegation("j").attempt().number()).isEqualTo(2);
        assertThat(a.delegation("j").created()).isEmpty();
    }

    @Test
    void anUpdateStaysInItsClusterAndIsCreditedItsOwnRoom() {
        runWeb(deployment("web", 1, 3), configMap("old", "x"));
        story.join("b", 64);

        WorkloadView updated = story.submit("web", deployment("web", 1, 4));

        assertThat(updated.done())
                .as("the previous revision's rollout does not count")
                .isFalse();
        assertThat(a.delegation("web").revision()).isEqualTo(2);
        assertThat(a.delegation("web").dropped()).extracting(ObjectRef::name).containsExactly("old");
    }

    @Test
    void anUpdateThatDoesNotFitWaitsWhileThePreviousRevisionRuns() {
        runWeb(deployment("web", 1, 3));

        WorkloadView waiting = story.submit("web", deployment("web", 2, 3));
        assertThat(waiting)
                .extracting(WorkloadView::phase, WorkloadView::reason)
                .containsExactly(Phase.RUNNING, "Unschedulable");
        assertThat(waiting.message()).endsWith("a: Insufficient cpu (1 node)");
        assertThat(WaitCondition.PLACED.reachedBy(story.state("web"))).isFalse();

        a.add(TestFacts.node("more", 4));
        assertThat(a.delegation("web").revision()).isEqualTo(2);
        assertThat(story.cluster("a").used()).containsEntry("cpu", "6");
    }

    @Test
    void aJobThatAnUpdateCouldNotCreateCanBeCorrected() {
        story.submit("app", deployment("web", 1, 1), job("migrate", 1, 1));
        a.reports("app", BOUND, State.AVAILABLE, State.SUCCEEDED);
        story.submit("app", deployment("web", 1, 1), job("migrate", 1, 2));
        a.refuses("app", true);

        story.submit("app", deployment("web", 1, 1), job("migrate", 1, 3));

        assertThat(a.delegation("app").revision()).isEqualTo(3);
        assertThat(a.delegation("app").objects())
                .extracting(Delegation.Item::tenure)
                .containsExactly(Delegation.Tenure.REVISED, Delegation.Tenure.HELD);
    }

    @Test
    void theRoomOfLargerPodsIsHeldFromTheUpdateUntilTheyAreBound() {
        runWeb(deployment("web", 1, 1));
        PodFact old = a.podOf("web", 0, "n0");

        story.submit("web", deployment("web", 1, 3));
        assertThat(story.submit("other", job("other", 1, 1)).phase()).isEqualTo(Phase.PENDING);

        a.delta(List.of(a.podOf("web", 1, "n0")), List.of(old.key()));
        assertThat(story.phase("other")).isEqualTo(Phase.PLACED);
    }

    @Test
    void aRefusedUpdateFailsTheWaitAndRemovesNothing() {
        runWeb(deployment("web", 1, 1));
        story.submit("web", deployment("web", 1, 2));

        Delegation update = a.delegation("web");
        a.report(new Report.Progress(
                update.attempt(),
                2,
                false,
                BOUND,
                new Report.Refusal("Invalid", "field is immutable", false),
                List.of()));

        assertThat(WaitCondition.outOfReach(story.state("web"))).isTrue();
        assertThat(story.view("web").message()).isEqualTo("field is immutable");
        assertThat(a.last()).isInstanceOf(ServerMessage.Run.class);
    }
}
