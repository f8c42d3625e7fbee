package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.cronJob;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CleaningUpTest {
    private static final String CLAIM = """
            {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: cache},
             spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
            """;

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    @Test
    void objectsGoOnlyOnceOutcomeAndLogsAreStoredAndNothingRunsAgain() {
        story.submit("j", withTtl(0));
        story.storeLogs("j");
        a.reports("j", BOUND, State.FAILED);
        story.pass(Duration.ofSeconds(5));
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();

        cleanUp("j");

        assertThat(story.state("j").settled()).isTrue();
        assertThat(story.submit("j", withTtl(0)).exitCode()).isEqualTo(3);
        assertThat(story.where("j")).isEqualTo("a");
        assertThat(a.received(ServerMessage.Run.class)).hasSize(1);
        assertThat(story.submit("another", withTtl(0)).phase())
                .as("the Job's name is free")
                .isEqualTo(Phase.PLACED);
    }

    @Test
    void aJobsTimeToLiveDelaysTheCleanUpAcrossARestart() {
        story.submit("j", withTtl(60));
        a.reports("j", BOUND, State.SUCCEEDED);
        story.storeLogs("j");
        story.restart(Duration.ofSeconds(58), false);
        ScriptedMember back = story.connect("a", TestFacts.nodes(4));

        story.pass(Duration.ofSeconds(1));
        assertThat(back.received(ServerMessage.Remove.class)).isEmpty();
        story.pass(Duration.ofSeconds(1));
        assertThat(back.received(ServerMessage.Remove.class)).hasSize(1);
    }

    @Test
    void whatStillRunsIsLeftAlone() {
        story.submit("web", deployment("web", 1, 1), job("smoke", 1, 1));
        a.reports("web", BOUND, State.AVAILABLE, State.FAILED);
        story.submit("two", job("x", 1, 1), job("z", 1, 1));
        a.reports("two", BOUND, State.FAILED, State.RUNNING);
        assertThat(Stream.of("web", "two").map(story::state).map(Deadlines::awaitingLogs))
                .allMatch(List::isEmpty);

        a.reports("two", BOUND, State.FAILED, State.SUCCEEDED);
        assertThat(Deadlines.awaitingLogs(story.state("two"))).hasSize(1);
    }

    @Test
    void aCronJobNeverFinishesAndSoStays() {
        story.submit("nightly", cronJob("nightly", 1), job("setup", 1, 1));
        a.reports("nightly", BOUND, State.AVAILABLE, State.SUCCEEDED);
        story.storeLogs("nightly");

        assertThat(story.phase("nightly")).isEqualTo(Phase.RUNNING);
        assertThat(story.view("nightly").done()).isTrue();
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
    }

    @Test
    void aLaterRevisionRunsOnlyWhatHasNotRunWhereverItEndsUp() {
        story.submit("w", job("first", 1, 4));
        a.reports("w", BOUND, State.SUCCEEDED);
        cleanUp("w");
        ScriptedMember b = story.join("b", 4);

        story.submit("w", job("first", 1, 4), job("second", 1, 4));
        assertThat(story.phase("w")).isEqualTo(Phase.PLACED);
        b.refuses("w", false);
        b.ends("w", Report.Ending.WITHDRAWN);

        assertThat(Stream.of(a, b).map(member -> member.delegation("w")))
                .allSatisfy(run -> assertThat(run.objects())
                        .extracting(item -> item.ref().name())
                        .containsExactly("second"));
        a.reports("w", BOUND, State.ABSENT, State.SUCCEEDED);
        assertThat(story.phase("w")).isEqualTo(Phase.SUCCEEDED);

        cleanUp("w");
        story.rerun("w", job("first", 1, 2), job("second", 1, 2));
        assertThat(b.delegation("w").objects()).hasSize(2);
    }

    @Test
    void aChangedCompanionAloneStillRunsNothing() {
        story.submit("j", job("j", 1, 1), configMap("c", "x"));
        a.reports("j", BOUND, State.SUCCEEDED);
        cleanUp("j");

        assertThat(story.submit("j", job("j", 1, 1), configMap("c", "y")).phase())
                .isEqualTo(Phase.SUCCEEDED);
        assertThat(a.received(ServerMessage.Run.class)).hasSize(1);
    }

    @Test
    void aKeptClaimTiesTheNextRevisionToItsCluster() {
        a.add(TestFacts.memberWith("PersistentVolumeClaim"));
        story.submit("j", job("j", 1, 1), CLAIM);
        a.reports("j", BOUND, State.SUCCEEDED);
        cleanUp("j");
        story.join("b", 4).add(TestFacts.memberWith("PersistentVolumeClaim"));

        story.submit("j", job("j", 1, 2), CLAIM);

        assertThat(story.where("j")).isEqualTo("a");
    }

    @Test
    void logsThatAreStoredWhileAnUpdateWaitsStillCountOnceItIsCancelled() {
        story.submit("j", job("j", 1, 1));
        a.reports("j", BOUND, State.SUCCEEDED);
        story.submit("j", job("j", 1, 1), job("huge", 1, 8));
        story.storeLogs("j");
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();

        story.cancel("j", 2);

        assertThat(a.received(ServerMessage.Remove.class)).hasSize(1);
    }

    @Test
    void aJobThatRanOnBesideAFailedOneIsNotRunAgainWhenItsClusterIsRemoved() {
        story.submit("two", job("x", 1, 1), job("z", 1, 1));
        a.reports("two", BOUND, State.FAILED, State.RUNNING);
        story.turn(plane -> plane.registry().unregister("a", true));
        story.join("b", 4);

        assertThatThrownBy(() -> story.submit("two", job("x", 1, 2), job("z", 1, 1)))
                .hasMessageContaining("may have run in cluster a");
    }

    private void cleanUp(String name) {
        story.storeLogs(name);
        assertThat(a.last()).isInstanceOf(ServerMessage.Remove.class);
        a.ends(name, Report.Ending.REMOVED);
    }

    private static String withTtl(int seconds) {
        return job("j", 1, 1).replace("{parallelism", "{ttlSecondsAfterFinished: " + seconds + ", parallelism");
    }
}
