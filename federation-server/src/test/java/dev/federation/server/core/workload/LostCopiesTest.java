package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What later revisions may do about a copy in a lost cluster. */
class LostCopiesTest {
    private static final String WEB = deployment("web", 2, 1);
    private static final String MIGRATE = job("migrate", 1, 1);
    private static final String IN_A = "clusterSelector: {matchLabels: {federation.dev/cluster: a}}";

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);
    private final ScriptedMember b = story.join("b", 8);

    @Test
    void theJobOfALostDuplicateDoesNotRunAgainWhenTheBundleComesTogether() {
        story.submit("web", WEB, MIGRATE, placement("replicas: Duplicated, " + IN_A));
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE, RunnableStatus.State.RUNNING);
        loseA();

        story.submit("web", WEB, MIGRATE);
        story.pass(Story.LOST_AFTER);

        assertThat(b.received(ServerMessage.Run.class)).isEmpty();
        assertThat(story.phase("web")).isEqualTo(Phase.UNKNOWN);
        story.connect("a", TestFacts.nodes(8));
        assertThat(story.revisions("web")).isEqualTo("a@2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Together", "Divided"})
    void aLostDuplicateIsReplacedOnlyByARevisionThatMayFailOver(String spread) {
        story.submit("web", WEB, placement("failover: false, replicas: Duplicated, " + IN_A));
        a.completes("web");
        loseA();

        story.submit("web", WEB, placement("failover: false, replicas: " + spread));
        assertThat(story.shares("web")).isEqualTo("a=2");

        story.submit("web", WEB, placement("failover: true, replicas: Duplicated"));
        assertThat(story.revisions("web")).isEqualTo("a@1 b@3");
    }

    @Test
    void aDuplicatedRevisionThatHaltsDoesNotLetTheOneBeforeItFailOver() {
        story.join("c", 8);
        story.submit("web", WEB, placement("failover: false"));
        a.completes("web");
        loseA();
        story.submit(
                "web",
                WEB,
                placement("failover: false, replicas: Duplicated, rollout: {maxConcurrent: 1, progressDeadline: 25s}"));
        story.pass(Duration.ofSeconds(26));
        assertThat(story.history("web")).containsSubsequence("ClusterLost", "Halted");

        b.refuses("web", false);
        b.ends("web", Report.Ending.WITHDRAWN);

        assertThat(story.shares("web")).isEqualTo("a=2");
    }

    @Test
    void aDuplicatedServiceDoesNotReplaceALostJobThatMayNotFailOver() {
        story.submit("web", MIGRATE);
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        loseA();

        story.submit("web", WEB, MIGRATE, placement("replicas: Duplicated"));
        story.pass(Duration.ofSeconds(1));
        b.completes("web");

        assertThat(story.connect("a", TestFacts.nodes(8)).received(ServerMessage.Remove.class))
                .isEmpty();
    }

    @Test
    void theJobOfALostDuplicateThatWasCancelledDoesNotRunAgainUnasked() {
        story.submit("web", WEB, MIGRATE, placement("replicas: Duplicated, " + IN_A));
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE, RunnableStatus.State.RUNNING);
        loseA();

        story.cancel("web", null);

        assertThatThrownBy(() -> story.submit("web", WEB, MIGRATE))
                .hasMessageContaining("Job migrate may have run in cluster a");
    }

    @Test
    void aRevisionThatItsMemberRefusesDoesNotRemoveTheLostJobBeforeIt() {
        followALostJob();

        b.refuses("work", true);
        b.ends("work", Report.Ending.REMOVED);

        assertThat(story.phase("work")).isEqualTo(Phase.FAILED);
        ScriptedMember back = story.connect("a", TestFacts.nodes(8));
        assertThat(back.received(ServerMessage.Remove.class)).isEmpty();

        back.completes("work");
        story.storeLogs("work");
        story.pass(Duration.ofSeconds(1));
        assertThat(back.last()).isInstanceOf(ServerMessage.Remove.class);
    }

    @Test
    void aRevisionThatHasRunTakesThePlaceOfTheLostJobBeforeItEvenIfItFailed() {
        followALostJob();

        b.reports("work", Report.Start.BOUND, RunnableStatus.State.FAILED);

        assertThat(story.connect("a", TestFacts.nodes(8)).received(ServerMessage.Remove.class))
                .hasSize(1);
    }

    @Test
    void aFinishedJobIsNotRunAgainForARevisionInBetweenThatFitNowhere() {
        story.submit("web", WEB, MIGRATE, placement("failover: true, " + IN_A));
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE, RunnableStatus.State.SUCCEEDED);
        loseA();
        story.submit("web", WEB, job("migrate", 1, 99), placement("failover: true, " + IN_A));

        story.submit("web", WEB, MIGRATE, placement("failover: true"));

        assertThat(b.received(ServerMessage.Run.class))
                .flatExtracting(run -> run.delegation().objects())
                .extracting(item -> item.ref().kind())
                .containsOnly("Deployment");
    }

    @Test
    void anUpdateHoldsNoRoomForAJobThatRanInAnotherCopy() {
        story.submit("web", WEB, MIGRATE, placement("failover: true, " + IN_A));
        a.completes("web");
        story.drain("a");
        story.submit("web", WEB, job("migrate", 1, 2), placement("failover: true"));
        b.reports("web", Report.Start.BOUND, RunnableStatus.State.RUNNING, RunnableStatus.State.SUCCEEDED);
        story.drain("b");

        story.submit("web", WEB, job("migrate", 1, 2), placement("failover: true, replicas: Duplicated, " + IN_A));
        story.register("a", Map.of(), List.of(), false);

        assertThat(story.revisions("web")).startsWith("a@3");
        assertThat(story.cluster("a").held()).containsEntry("pods", "2");
    }

    @Test
    void aBundleComesTogetherAgainWhenItsHaltIsLifted() {
        story.submit("web", deployment("web", 4, 1), placement("replicas: Divided, " + IN_A));
        a.completes("web");
        story.submit("web", deployment("web", 2, 2), placement("rollout: {progressDeadline: 1m}"));
        story.drain("a");
        b.reports("web", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.pass(Duration.ofMinutes(2));
        story.register("a", Map.of(), List.of(), false);

        a.completes("web");
        b.completes("web");

        assertThat(story.revisions("web")).isEqualTo("b@2");
    }

    @Test
    void aJobThatFinishedInAnotherClusterIsNotSentWithTheNextRevision() {
        String terms = placement("failover: true, clusterSelector: {matchLabels: {tier: x}}");
        story.register("a", Map.of("tier", "x"), List.of(), false);
        story.submit("web", WEB, MIGRATE, terms);
        a.completes("web");
        loseA();
        story.submit("web", WEB, job("migrate", 1, 2), placement("failover: true"));
        b.refuses("web", false);
        b.ends("web", Report.Ending.WITHDRAWN);
        story.register("b", Map.of("tier", "x"), List.of(), false);

        story.submit("web", WEB, MIGRATE, terms);

        assertThat(b.delegation("web").revision()).isEqualTo(3);
        assertThat(b.delegation("web").objects())
                .extracting(item -> item.ref().kind())
                .containsExactly("Deployment");
    }

    private void followALostJob() {
        story.submit("work", MIGRATE, placement("failover: true, " + IN_A));
        a.reports("work", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        loseA();
        story.submit("work", job("next", 1, 1));
    }

    private void loseA() {
        story.silence(a);
        story.pass(Story.LOST_AFTER.plusSeconds(1));
    }
}
