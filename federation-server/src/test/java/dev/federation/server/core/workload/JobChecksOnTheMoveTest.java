package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.CheckType;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Work that goes to another cluster runs its job checks there first. */
class JobChecksOnTheMoveTest extends JobCheckStory {
    @Test
    void aFailoverRunsTheJobFirstWhateverTheQuotaAndGoesOnIfOneFails() {
        join("c");
        serving(WEB);
        story.agree("ci", "cpu=4", 1);

        lose("a");
        assertThat(story.shares("web")).isEqualTo("[a=4]");
        failIn("b");
        succeedIn("c");
        member("c").completes("web");

        assertThat(story.shares("web")).isEqualTo("c=4");
        assertThat(story.view("web").done()).isTrue();
        assertThat(story.view("web").reason()).isNull();
    }

    @Test
    void theRevisionThatFailsOverRunsItsOwnJobWhileAnUpdateWaits() {
        serving(WEB);
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.submit("web", NEXT);

        lose("a");
        assertThat(asked()).containsExactly("migrate 1 b");
        succeedIn("b");

        assertThat(story.revisions("web")).isEqualTo("a@1 b@1");
    }

    @Test
    void goingBackFromACancelledUpdateRunsNoJob() {
        serving(WEB);
        story.submit("web", NEXT);
        succeedIn("a");

        story.cancel("web", null);

        assertThat(asked()).isEmpty();
        assertThat(story.revisions("web")).isEqualTo("a@1");
    }

    @Test
    void aJobInALostClusterHoldsUpNoFailover() {
        serving(WEB);
        story.submit("web", NEXT);
        start("a");

        lose("a");

        assertThat(asked()).containsExactly("migrate 1 b");
    }

    @Test
    void aDrainLeavesTheOldCopyIfTheJobFails() {
        serving(WEB);

        story.drain("a");
        failIn("b");

        assertThat(story.shares("web")).isEqualTo("[a=4]");
        assertThat(member("a").received(ServerMessage.Remove.class)).isEmpty();
    }

    @Test
    void aMoveRunsTheJobInItsTargetAndNotAgainWhenTheWorkComesBack() {
        serving(WEB);

        move("a");
        succeedIn("b");
        member("b").completes("web");
        story.pass(Duration.ofMinutes(1));
        move("b");

        assertThat(story.where("web")).isEqualTo("a");
        assertThat(jobs).hasSize(2);
    }

    @Test
    void anUpdateThatWaitsForItsJobCannotBeMoved() {
        serving(WEB);
        story.submit("web", NEXT);

        assertThatThrownBy(() -> move("a")).hasMessageContaining("has no permit yet");
    }

    @Test
    void aSecondTryRunsItInTheSecondCluster() {
        story.submit("web", WEB);
        succeedIn("a");

        member("a").refuses("web", false);
        member("a").ends("web", Report.Ending.WITHDRAWN);

        assertThat(story.where("web")).isEqualTo("-");
        succeedIn("b");
        assertThat(story.where("web")).isEqualTo("b");
    }

    @Test
    void candidatesComeOneAtATimeEachAfterItsJob() {
        story.submit("web", job("web", 1, 1), placement("candidates: 2"));
        succeedIn("a");
        assertThat(asked()).isEmpty();
        assertThat(member("b").received(ServerMessage.Reserve.class)).isEmpty();

        member("a").reservation("web", Report.Room.REFUSED, "no room");
        assertThat(member("b").received(ServerMessage.Reserve.class)).isEmpty();
        succeedIn("b");

        assertThat(member("b").received(ServerMessage.Reserve.class)).hasSize(1);
    }
}
