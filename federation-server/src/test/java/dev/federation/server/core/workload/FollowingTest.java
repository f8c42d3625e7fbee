package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.api.wire.Report.Start.WAITING;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FollowingTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 16);

    @Test
    void aJobRunsAndItsExitCodeComesBack() {
        story.submit("j", job("j", 1, 1));
        a.reports("j", BOUND, State.PENDING);
        assertThat(story.phase("j")).isEqualTo(Phase.PLACED);
        a.reports("j", BOUND, State.RUNNING);
        a.reports("j", BOUND, State.FAILED);

        assertThat(story.view("j"))
                .extracting(WorkloadView::phase, WorkloadView::exitCode, WorkloadView::reason, WorkloadView::done)
                .containsExactly(Phase.FAILED, 3, "Error", false);
        assertThat(story.history("j")).containsExactly("Submitted", "Placed", "Running", "Failed");
    }

    @Test
    void successIsFinalWhateverTheMemberSaysLater() {
        story.submit("p", pod("p", 1));
        a.reports("p", BOUND, State.SUCCEEDED);

        a.reports("p", BOUND, State.FAILED);
        a.reports("p", WAITING, State.ABSENT);
        a.disconnect();

        assertThat(story.view("p"))
                .extracting(WorkloadView::phase, WorkloadView::exitCode)
                .containsExactly(Phase.SUCCEEDED, 0);
        assertThat(story.connect("a", TestFacts.nodes(16)).delegation("p").created())
                .as("it is never created again")
                .hasSize(1);
    }

    @Test
    void theAgentHearsWhenAPodsCreationIsStored() {
        story.submit("p", pod("p", 1));

        a.reports("p", WAITING, State.PENDING);

        Delegation delegation = a.delegation("p");
        assertThat(a.last())
                .isEqualTo(new ServerMessage.Stored(
                        delegation.attempt(), Set.of(delegation.objects().get(0).digest())));
    }

    @Test
    void aMixedBundleIsDoneWhenItsJobSucceededAndItsServiceIsAvailable() {
        story.submit("app", job("migrate", 1, 1), deployment("web", 2, 1));

        a.reports("app", BOUND, State.RUNNING, State.AVAILABLE);
        assertThat(story.view("app").done()).isFalse();
        a.reports("app", BOUND, State.SUCCEEDED, State.RUNNING);
        assertThat(story.view("app").done()).isFalse();
        a.reports("app", BOUND, State.SUCCEEDED, State.AVAILABLE);
        assertThat(story.view("app"))
                .extracting(WorkloadView::phase, WorkloadView::done)
                .containsExactly(Phase.RUNNING, true);
    }

    @Test
    void aBundleWithNoRunnableIsDoneOnceApplied() {
        assertThat(story.submit("config", configMap("c", "x")).done()).isFalse();

        a.reports("config", BOUND);

        assertThat(story.view("config").done()).isTrue();
    }

    @Test
    void aMemberCannotSpeakForAnothersWorkload() {
        story.submit("p", pod("p", 1));
        ScriptedMember b = story.join("b", 16);

        b.report(a.progress("p", BOUND, State.FAILED));

        assertThat(story.phase("p")).isEqualTo(Phase.PLACED);
    }

    @Test
    void deletionWaitsForTheMemberAndRevisionNumbersGoOn() {
        story.submit("p", pod("p", 1), configMap("c", "x"));
        AttemptId attempt = a.delegation("p").attempt();

        story.delete("p", false);
        assertThat(story.phase("p")).isEqualTo(Phase.DELETING);
        assertThat(((ServerMessage.Remove) a.last()).objects())
                .extracting(ObjectRef::toString)
                .containsExactly("ConfigMap c", "Pod p");
        assertThatThrownBy(() -> story.submit("p", pod("p", 1))).hasMessageContaining("is being deleted");

        a.ends("p", Report.Ending.REMOVED);
        assertThat(story.exists("p")).isFalse();
        assertThat(a.last()).isEqualTo(new ServerMessage.Forget(attempt));
        assertThat(story.submit("p", pod("p", 1)).revision()).isEqualTo(2);
    }

    @Test
    void aForcedDeletionStillOrdersTheRemoval() {
        story.submit("p", pod("p", 1));
        AttemptId attempt = a.delegation("p").attempt();

        story.delete("p", true);
        assertThat(story.exists("p")).isFalse();
        assertThat(a.last()).isInstanceOf(ServerMessage.Remove.class);

        a.report(new Report.Ended(attempt, Report.Ending.REMOVED));
        assertThat(a.last()).isEqualTo(new ServerMessage.Forget(attempt));
    }

    @Test
    void retentionSparesWhatStillServes() {
        story.submit("batch", job("j", 1, 1));
        story.submit("app", job("migrate", 1, 1), deployment("web", 1, 1));
        a.reports("batch", BOUND, State.FAILED);
        a.reports("app", BOUND, State.FAILED, State.AVAILABLE);

        story.turn(plane ->
                Stream.of("batch", "app").forEach(name -> plane.workloads().expire(Story.key(name), Instant.MAX)));

        assertThat(Stream.of("batch", "app").map(story::phase)).containsExactly(Phase.DELETING, Phase.FAILED);
    }
}
