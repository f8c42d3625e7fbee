package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CancellingTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    @Test
    void aCancellationIsFinalAtOnceAndTheObjectsAreRemoved() {
        story.submit("j", job("j", 1, 4));
        a.reports("j", BOUND, State.RUNNING);

        story.cancel("j", 1);
        a.reports("j", BOUND, State.SUCCEEDED);
        a.ends("j", Report.Ending.REMOVED);
        story.cancel("j", null);

        assertThat(story.view("j"))
                .extracting(WorkloadView::phase, WorkloadView::reason, WorkloadView::message)
                .containsExactly(Phase.FAILED, "Cancelled", "Cancelled by token 1");
        assertThat(a.received(ServerMessage.Remove.class)).hasSize(1);
        assertThat(story.state("j").settled()).isTrue();
    }

    @Test
    void aJobThatWasCutShortRunsAgainOnlyOnRequest() {
        story.submit("j", job("j", 1, 1));
        story.cancel("j", null);
        assertThatThrownBy(() -> story.submit("j", job("j", 1, 1), configMap("c", "x")))
                .hasMessageContaining("rerun=true");

        story.rerun("j", job("j", 1, 1));
        assertThat(a.received(ServerMessage.Run.class))
                .as("not before the old one is gone")
                .hasSize(1);
        a.ends("j", Report.Ending.REMOVED);
        assertThat(a.delegation("j").attempt().number()).isEqualTo(2);
    }

    @Test
    void whatWaitsOrRacesNeverStarts() {
        story.define("ok", CheckType.EXTERNAL, false, "");
        story.submit("gated", job("gated", 1, 1), placement("checks: [ok]"));
        story.submit("racing", job("racing", 1, 1), placement("candidates: 1"));
        story.submit("queued", job("queued", 1, 4));

        Stream.of("queued", "gated", "racing").forEach(name -> story.cancel(name, null));
        a.reservation("racing", Report.Room.RESERVED, null);

        assertThat(a.received)
                .noneMatch(order -> order instanceof ServerMessage.Run || order instanceof ServerMessage.Allow);
        assertThat(story.cluster("a").used()).containsEntry("cpu", "0");
    }

    @Test
    void anUpdateThatWaitsIsCancelledAloneAndOnlyByItsOwnNumber() {
        story.submit("web", deployment("web", 1, 1));
        a.reports("web", BOUND, State.AVAILABLE);
        story.submit("web", deployment("web", 1, 8));
        assertThatThrownBy(() -> story.cancel("web", 1)).hasMessageEndingWith("it is at revision 2, not 1");

        story.cancel("web", 2);
        story.rerun("web", deployment("web", 1, 8));

        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
    }

    @Test
    void whatRunsOnBesideAFailedJobNeverExpiresAndCanBeStopped() {
        story.submit("two", job("x", 1, 1), job("z", 1, 1));
        a.reports("two", BOUND, State.FAILED, State.RUNNING);
        assertThat(story.state("two").idleSince()).isEmpty();

        story.cancel("two", null);
        a.ends("two", Report.Ending.REMOVED);

        assertThat(story.state("two").settled()).isTrue();
        assertThat(story.view("two").exitCode()).isEqualTo(3);
        assertThatThrownBy(() -> story.submit("two", job("x", 1, 2), job("z", 1, 1)))
                .hasMessageContaining("Job z may have run");
    }

    @Test
    void anOutcomeIsNeverOverwritten() {
        story.submit("j", job("j", 1, 1));
        a.reports("j", BOUND, State.SUCCEEDED);

        assertThatThrownBy(() -> story.cancel("j", null)).hasMessageEndingWith("it has succeeded already");
    }
}
