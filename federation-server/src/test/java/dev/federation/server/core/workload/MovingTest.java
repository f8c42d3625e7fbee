package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.model.projection.FactSource;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Ending;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.Stored;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MovingTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);
    private final ScriptedMember b = story.join("b", 2);

    private void reschedule(String name, boolean force) {
        story.turn(plane -> plane.rescheduler().reschedule(Story.key(name), force));
    }

    @Test
    void aMovedServiceIsRemovedBeforeItIsPlacedAgain() {
        story.submit("web", deployment("web", 1, 1));
        a.reports("web", BOUND, State.AVAILABLE);

        reschedule("web", false);
        assertThat(a.last()).isInstanceOf(ServerMessage.Remove.class);
        assertThat(b.received(ServerMessage.Run.class)).isEmpty();

        a.ends("web", Ending.REMOVED);
        assertThat(story.where("web")).isEqualTo("b");
    }

    @Test
    void nothingIsTakenDownThatHasNowhereToGo() {
        story.submit("web", deployment("web", 1, 3));

        assertThatThrownBy(() -> reschedule("web", false))
                .hasMessageContaining("nowhere else to go")
                .hasMessageContaining("b: Insufficient cpu");
        assertThat(a.last()).isInstanceOf(ServerMessage.Run.class);
    }

    @Test
    void aJobThatHasNotStartedIsWithdrawnAndOneThatHasNeedsForce() {
        story.submit("unbound", job("unbound", 1, 1));
        story.submit("running", job("running", 1, 1));
        b.reports("running", BOUND, State.RUNNING);

        reschedule("unbound", false);
        assertThat(a.last()).isInstanceOf(ServerMessage.Withdraw.class);

        assertThatThrownBy(() -> reschedule("running", false)).hasMessageContaining("has started");
        reschedule("running", true);
        b.ends("running", Ending.REMOVED);
        assertThat(story.where("running")).isEqualTo("a");
    }

    @Test
    void dataIsLeftBehindOnlyByForce() {
        a.add(Stored.fact(FactSource.STORAGE_CLASSES, "{metadata: {name: disk}, provisioner: csi}"));
        story.submit(
                "db",
                Yaml.withSpec(
                        deployment("db", 1, 1),
                        "volumes: [{name: v, ephemeral: {volumeClaimTemplate: "
                                + "{spec: {storageClassName: disk}}}}]"));

        assertThatThrownBy(() -> reschedule("db", false)).hasMessageContaining("claims would stay behind");
    }

    @Test
    void whatHasFinishedDoesNotMove() {
        story.submit("j", job("j", 1, 1));
        a.reports("j", BOUND, State.SUCCEEDED);

        assertThatThrownBy(() -> reschedule("j", true)).hasMessageContaining("it has finished");
    }

    @Test
    void aCopyThatCannotBeSeenIsLeftOnlyByForceAndRemovedWhenItsClusterReturns() {
        story.submit("web", deployment("web", 1, 1));
        AttemptId first = a.delegation("web").attempt();
        a.disconnect();
        assertThatThrownBy(() -> reschedule("web", false)).hasMessageContaining("may still run there");

        reschedule("web", true);
        assertThat(story.where("web")).isEqualTo("b");
        story.delete("web", false);
        b.ends("web", Ending.REMOVED);
        assertThat(story.view("web").message()).contains("cluster a");

        story.restart(Duration.ZERO, false);
        ScriptedMember back = story.connect("a", TestFacts.nodes(4));
        assertThat(back.received(ServerMessage.Remove.class))
                .extracting(ServerMessage.Remove::attempt)
                .containsExactly(first);
        back.report(new Report.Ended(first, Ending.REMOVED));
        assertThat(story.exists("web")).isFalse();
    }

    @Test
    void impossibleWorkFailsWithTheReasonsAtAStoredDeadline() {
        story.submit("j", job("j", 1, 9), placement("giveUpAfter: 1m"));
        story.pass(Duration.ofSeconds(50));
        story.restart(Duration.ofSeconds(5), false);
        story.connect("a", TestFacts.nodes(4));

        story.pass(Duration.ofSeconds(4));
        assertThat(story.phase("j")).isEqualTo(Phase.PENDING);
        story.pass(Duration.ofSeconds(1));
        assertThat(story.view("j"))
                .extracting(WorkloadView::phase, WorkloadView::reason)
                .containsExactly(Phase.FAILED, "Unschedulable");
        assertThat(story.view("j").message()).startsWith("Gave up after 1m").contains("a: Insufficient cpu");
    }

    @Test
    void withdrawnWorkReconsidersEveryClusterUntilGiveUpAfter() {
        story.submit("j", job("j", 1, 1), placement("startWithin: 10s, giveUpAfter: 15s"));

        story.pass(Duration.ofSeconds(10));
        a.ends("j", Ending.WITHDRAWN);
        assertThat(story.where("j")).isEqualTo("b");

        story.pass(Duration.ofSeconds(10));
        b.ends("j", Ending.WITHDRAWN);
        assertThat(story.view("j").message()).isEqualTo("Gave up after 15s. b: Not started within 10s");
        assertThat(story.cluster("b").used()).containsEntry("cpu", "0");
    }
}
