package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.status.WaitCondition;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CancellingUpdatesTest {
    private static final String WEB = deployment("web", 1, 1);
    private static final String MIGRATE = job("migrate", 1, 1);

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);

    @Test
    void theClusterGoesBackToTheLastGoodRevisionAndTheWaitFails() {
        story.submit("web", WEB);
        a.completes("web");
        story.submit("web", withImage(WEB, "bad:1"));
        story.submit("web", withImage(WEB, "bad:2"));
        story.cancel("web", 3);
        story.restart(Duration.ZERO, false);
        ScriptedMember back = story.connect("a", TestFacts.nodes(8));
        story.cancel("web", null);

        assertThat(back.delegation("web").revision()).isEqualTo(1);
        assertThat(story.view("web").message()).endsWith("It is going back to revision 1");
        back.completes("web");
        assertThat(story.view("web"))
                .extracting(WorkloadView::phase, WorkloadView::reason, WorkloadView::message, WorkloadView::done)
                .containsExactly(Phase.FAILED, "Cancelled", "Cancelled by token 1. It is back at revision 1", false);
        assertThat(WaitCondition.outOfReach(story.state("web"))).isTrue();
        assertThat(story.state("web").idleSince())
                .as("what serves never expires")
                .isEmpty();
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
        assertThat(back.received(ServerMessage.Remove.class)).isEmpty();
    }

    @Test
    void everyClusterThatGotTheUpdateGoesBack() {
        ScriptedMember b = story.join("b", 8);
        story.join("c", 8);
        String everywhere = placement("replicas: Duplicated, clusterSelector: {matchExpressions:"
                + " [{key: federation.dev/cluster, operator: In, values: [a, b]}]}");
        story.submit("web", WEB, everywhere);
        a.completes("web");
        b.completes("web");
        story.submit("web", withImage(WEB, "app:2"), everywhere);
        a.completes("web");
        assertThat(story.revisions("web")).isEqualTo("a@2 b@2");

        story.cancel("web", 2);
        a.completes("web");
        assertThat(story.revisions("web")).isEqualTo("a@1 b@1");
    }

    @Test
    void theUpdatesJobIsStoppedAndTheEarlierOneDoesNotRunAgain() {
        story.submit("app", WEB, MIGRATE);
        a.completes("app");
        String[] update = {withImage(WEB, "app:2"), withImage(MIGRATE, "app:2")};
        story.submit("app", update);
        a.reports("app", BOUND, State.AVAILABLE, State.RUNNING);
        story.cancel("app", 2);

        Delegation order = a.delegation("app");
        assertThat(order.revision()).isEqualTo(1);
        assertThat(order.objects()).extracting(item -> item.ref().name()).containsExactly("web");
        assertThat(order.dropped()).extracting(ObjectRef::name).containsExactly("migrate");
        assertThatThrownBy(() -> story.submit("app", withImage(WEB, "app:3"), update[1]))
                .hasMessageContaining("Job migrate may have run");
        story.rerun("app", update);
        assertThat(a.delegation("app").objects()).hasSize(2);
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
    }

    @Test
    void aJobOfTheGoodRevisionThatEndedDuringAnEarlierUpdateDoesNotRunAgain() {
        story.submit("app", WEB, MIGRATE);
        a.reports("app", BOUND, State.AVAILABLE, State.RUNNING);
        story.submit("app", withImage(WEB, "app:2"), MIGRATE);
        a.reports("app", BOUND, State.RUNNING, State.SUCCEEDED);
        story.submit("app", withImage(WEB, "app:3"), withImage(MIGRATE, "app:3"));

        story.cancel("app", 3);

        assertThat(a.delegation("app").revision()).isEqualTo(1);
        assertThat(a.delegation("app").objects())
                .extracting(item -> item.ref().name())
                .containsExactly("web");
    }

    @Test
    void anUpdateWhoseJobHasFailedGoesBackTooAndItsOutcomeStands() {
        story.submit("app", WEB);
        a.completes("app");
        story.submit("app", withImage(WEB, "app:2"), MIGRATE);
        a.reports("app", BOUND, State.RUNNING, State.FAILED);
        story.cancel("app", null);

        assertThat(story.revisions("app")).isEqualTo("a@1");
        assertThat(story.view("app").exitCode()).isEqualTo(3);
    }

    @Test
    void goingBackRunsNoCheckAgain() {
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.submit("web", WEB);
        story.answer("web", "ok", 1, CheckOutcome.PASSED);
        a.completes("web");
        story.submit("web", withImage(WEB, "app:2"));
        story.answer("web", "ok", 2, CheckOutcome.PASSED);
        story.cancel("web", 2);

        assertThat(story.revisions("web")).isEqualTo("a@1");
    }

    @Test
    void aServiceThatIsRolledOutIsStoppedAndKeepsItsVolumes() {
        story.submit("web", WEB);
        a.completes("web");
        story.submit("web", withImage(WEB, "app:2"));
        a.completes("web");
        story.cancel("web", null);

        assertThat(a.received(ServerMessage.Remove.class))
                .extracting(ServerMessage.Remove::cause)
                .containsExactly(ServerMessage.Remove.Cause.STOPPED);
    }
}
