package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.Phase;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Ending;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StartTimeoutTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    @BeforeEach
    void placeInA() {
        story.submit("p", pod("p", 1), placement("startWithin: 20s"));
    }

    @Test
    void theNextClusterIsTriedOnlyOnceTheFirstHasConfirmed() {
        ScriptedMember b = story.join("b", 4);

        a.refuses("p", false);
        assertThat(a.last()).isInstanceOf(ServerMessage.Withdraw.class);
        assertThat(b.received(ServerMessage.Run.class)).isEmpty();

        a.ends("p", Ending.WITHDRAWN);
        assertThat(b.delegation("p").attempt().number()).isEqualTo(2);
        assertThat(story.cluster("a").used()).containsEntry("cpu", "0");
        assertThat(story.history("p"))
                .containsExactly("Submitted", "Placed", "Refused", "Withdrawing", "Withdrawn", "Placed");
    }

    @Test
    void aWorkloadThatIsBeingDeletedKeepsNoDeadlineForAnAvoidedCluster() {
        story.join("b", 4);
        a.refuses("p", false);
        a.ends("p", Ending.WITHDRAWN);

        story.delete("p", false);
        story.pass(Duration.ofSeconds(31));

        assertThat(Deadlines.next(story.state("p"))).isEmpty();
    }

    @Test
    void theOnlyClusterIsAvoidedForAWhileAndThenTriedAgain() {
        a.refuses("p", false);
        a.ends("p", Ending.WITHDRAWN);

        story.pass(Duration.ofSeconds(29));
        assertThat(story.view("p").message()).startsWith("No cluster fits. a: quota exceeded (avoided until ");
        story.pass(Duration.ofSeconds(1));
        assertThat(a.delegation("p").attempt().number()).isEqualTo(2);
    }

    @Test
    void anErrorThatNoClusterCouldAcceptFailsTheWorkload() {
        a.refuses("p", true);
        assertThat(story.view("p"))
                .extracting(WorkloadView::phase, WorkloadView::message)
                .containsExactly(Phase.FAILED, "quota exceeded");

        a.ends("p", Ending.REMOVED);
        assertThat(story.state("p").settled()).isTrue();
        assertThat(story.where("p")).isEqualTo("a");
        assertThat(story.submit("p", pod("p", 2)).placements())
                .extracting(PlacementView::attempt)
                .containsExactly(2);
    }

    @Test
    void aPodThatStaysUnboundIsWithdrawnAtItsDeadlineEvenAcrossARestart() {
        a.reports("p", Start.WAITING, State.PENDING);
        story.restart(Duration.ofSeconds(10), false);
        ScriptedMember back = story.connect("a", TestFacts.nodes(4));

        story.pass(Duration.ofSeconds(9));
        assertThat(back.received(ServerMessage.Withdraw.class)).isEmpty();
        story.pass(Duration.ofSeconds(1));
        assertThat(back.last()).isInstanceOf(ServerMessage.Withdraw.class);
        assertThat(story.view("p").message()).isEqualTo("Not started within 20s");
    }

    @Test
    void aMemberThatNeverGotTheOrderHasItsFullTimeAfterAnOutage() {
        story.restart(Duration.ofMinutes(2), false);
        story.pass(Duration.ofSeconds(1));
        ScriptedMember back = story.connect("a", TestFacts.nodes(4));
        back.reports("p", Start.WAITING, State.PENDING);

        story.pass(Duration.ofSeconds(19));
        assertThat(back.received(ServerMessage.Withdraw.class)).isEmpty();
        story.pass(Duration.ofSeconds(1));
        assertThat(back.received(ServerMessage.Withdraw.class)).hasSize(1);
    }

    @Test
    void timeSpentGatedDoesNotCount() {
        a.reports("p", Start.HELD, State.PENDING);
        story.pass(Duration.ofMinutes(1));
        a.reports("p", Start.WAITING, State.PENDING);

        story.pass(Duration.ofSeconds(19));
        assertThat(a.received(ServerMessage.Withdraw.class)).isEmpty();
        story.pass(Duration.ofSeconds(1));
        assertThat(a.received(ServerMessage.Withdraw.class)).hasSize(1);
    }

    @Test
    void whatWasBoundOnceStays() {
        a.reports("p", Start.BOUND, State.PENDING);
        a.reports("p", Start.WAITING, State.PENDING);

        story.pass(Duration.ofMinutes(1));

        assertThat(a.received(ServerMessage.Withdraw.class)).isEmpty();
    }

    @Test
    void whatStartedAfterAllIsKept() {
        story.pass(Duration.ofSeconds(20));

        a.ends("p", Ending.KEPT);
        story.pass(Duration.ofMinutes(1));

        assertThat(a.last()).isInstanceOf(ServerMessage.Run.class);
        assertThat(story.view("p"))
                .extracting(WorkloadView::phase, WorkloadView::reason)
                .containsExactly(Phase.PLACED, null);
    }

    @Test
    void whatMayHaveRunIsNotRunAgain() {
        ScriptedMember b = story.join("b", 4);
        story.pass(Duration.ofSeconds(20));

        a.ends("p", Ending.INTERRUPTED);

        assertThat(story.view("p"))
                .extracting(WorkloadView::phase, WorkloadView::reason)
                .containsExactly(Phase.FAILED, "Interrupted");
        assertThatThrownBy(() -> story.submit("p", pod("p", 1), Yaml.configMap("c", "x")))
                .hasMessageContaining("rerun=true");
        assertThat(b.received(ServerMessage.Run.class)).isEmpty();
    }

    @Test
    void anUpdateDoesNotExcuseAPlacementThatNeverStarted() {
        story.submit("p", pod("p", 1), Yaml.configMap("c", "x"), placement("startWithin: 20s"));

        story.pass(Duration.ofSeconds(20));

        assertThat(a.last()).isInstanceOf(ServerMessage.Withdraw.class);
    }

    @Test
    void aRevisionThatInheritsAFailureIsStillTakenBackIfItsClusterRefusesIt() {
        story.submit("two", job("j", 1, 1), pod("q", 1));
        a.reports("two", Report.Start.BOUND, RunnableStatus.State.FAILED, RunnableStatus.State.SUCCEEDED);
        story.storeLogs("two");
        a.ends("two", Ending.REMOVED);
        story.submit("two", job("j", 1, 1), pod("q", 2));

        a.refuses("two", false);
        story.pass(Duration.ofSeconds(30));

        assertThat(story.phase("two")).isEqualTo(Phase.FAILED);
        assertThat(story.state("two").staying().get(0).goal()).isEqualTo(Order.Goal.WITHDRAW);
        a.ends("two", Ending.WITHDRAWN);
        assertThat(story.cluster("a").held()).as("what p needs").containsEntry("cpu", "1");
    }
}
