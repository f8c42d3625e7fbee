package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CheckJobsTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);
    private CheckRequest request;

    @BeforeEach
    void gateAPod() {
        story.define("migrate", CheckType.JOB, true, "");
        story.submit("p", pod("p", 3));
        request = Permits.requests(story.state("p")).get(0);
    }

    @Test
    void theJobRunsOnceAcrossARestartAndItsSuccessReleasesTheWorkload() {
        story.runJob(request, "m", job("m", 1, 1));
        story.restart(Duration.ZERO, false);
        ScriptedMember back = story.connect("a", TestFacts.nodes(4));
        story.runJob(request, "m", job("m", 1, 1));
        assertThat(story.view("p").message()).isEqualTo("Waiting for check migrate (workload ci/m is Placed)");

        back.reports("m", Report.Start.BOUND, RunnableStatus.State.SUCCEEDED);

        assertThat(story.where("p")).isEqualTo("a");
        assertThat(story.history("m")).containsExactly("Submitted", "Placed", "Succeeded");
    }

    @Test
    void aFailedJobFailsItsCheck() {
        story.runJob(request, "m", job("m", 1, 1));
        a.reports("m", Report.Start.BOUND, RunnableStatus.State.FAILED);

        assertThat(story.view("p").message())
                .isEqualTo("Check migrate failed, by workload ci/m: Error: it exited with 3");
    }

    @Test
    void aJobThatNeedsTheHeldRoomGetsIt() {
        story.runJob(request, "m", job("m", 1, 3));
        assertThat(story.where("m")).isEqualTo("a");

        a.reports("m", Report.Start.BOUND, RunnableStatus.State.SUCCEEDED);
        assertThat(story.where("p")).isEqualTo("a");
    }

    @Test
    void aSubmitterCanNeitherReplaceNorForestallTheJobAndDeletingItFailsTheCheck() {
        story.runJob(request, "m", job("m", 1, 1));
        assertThatThrownBy(() -> story.submit("m", job("other", 1, 1)))
                .hasMessageContaining("is the Job of check migrate");
        story.delete("m", true);
        assertThat(story.view("p").message()).endsWith("Its Job was deleted before it finished");

        story.rerun("p", pod("p", 3));
        story.submit("m2", job("m2", 1, 1));
        story.runJob(Permits.requests(story.state("p")).get(0), "m2", job("m2", 1, 1));
        assertThat(story.view("p").message()).endsWith("Another workload has the name of its Job");
    }

    @Test
    void whenNoAnswerIsWantedAJobThatWaitsIsDroppedAndOneThatRunsIsLeftToFinish() {
        story.runJob(request, "waits", job("waits", 1, 8));
        story.submit("p", pod("p", 2));
        assertThat(story.exists("waits")).isFalse();

        story.runJob(request, "stale", job("stale", 1, 1));
        assertThat(story.exists("stale")).isFalse();

        story.runJob(Permits.requests(story.state("p")).get(0), "runs", job("runs", 1, 1));
        story.delete("p", false);
        assertThat(story.phase("runs")).isEqualTo(Phase.PLACED);
    }

    @Test
    void aJobThatIsWithdrawnAfterItsRequestClosedDoesNotStartLater() {
        story.runJob(request, "m", job("m", 1, 1));
        story.submit("p", pod("p", 2));

        a.refuses("m", false);
        a.ends("m", Report.Ending.WITHDRAWN);
        story.pass(Duration.ofMinutes(1));

        assertThat(a.received(ServerMessage.Run.class)).hasSize(1);
        assertThat(story.exists("m")).isFalse();
        assertThat(story.view("p").permit().roomHeldUntil()).isNotNull();
    }

    @Test
    void theJobRunsEvenOnceItsClusterIsCordonedAndTheWorkloadGoesToNoOther() {
        story.join("b", 4);
        story.register("a", Map.of(), List.of(), true);
        story.runJob(request, "m", job("m", 1, 1));
        a.reports("m", Report.Start.BOUND, RunnableStatus.State.SUCCEEDED);

        assertThat(story.view("p").message())
                .isEqualTo("No cluster fits. a: Cluster is cordoned; b: The Job of check migrate ran in a");
        story.register("a", Map.of(), List.of(), false);
        assertThat(story.where("p")).isEqualTo("a");
    }

    @Test
    void workThatItsCheckedClusterDoesNotTakeInTimeIsCheckedInAnother() {
        story.join("b", 4);
        story.register("a", Map.of(), List.of(), true);
        story.runJob(request, "m", job("m", 1, 1));
        a.reports("m", Report.Start.BOUND, RunnableStatus.State.SUCCEEDED);

        story.pass(Duration.ofMinutes(4));
        assertThat(Permits.requests(story.state("p"))).isEmpty();
        story.pass(Duration.ofMinutes(1));

        assertThat(Permits.requests(story.state("p")))
                .extracting(CheckRequest::cluster)
                .containsExactly("b");
        assertThat(story.phase("p")).isEqualTo(Phase.WAITING);
    }
}
