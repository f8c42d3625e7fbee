package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each story's database is the backup. What happened after it shows only in the members' surveys. */
public class RestoringTest {
    private final Story story = new Story();
    private ScriptedMember a = story.join("a", 4);
    private ScriptedMember b = story.join("b", 1);

    @Test
    void aQueuedJobThatHasStartedSinceIsFollowedWhereItIsAndNeverCreatedAgain() {
        story.submit("j", job("j", 1, 8));
        restore();

        survey("b", objectsOf("j", 3));

        assertThat(story.where("j")).isEqualTo("b");
        assertThat(b.delegation("j").attempt().number()).isEqualTo(3);
        assertThat(b.delegation("j").created()).hasSize(1);
        b.reports("j", Report.Start.BOUND, State.SUCCEEDED);
        assertThat(story.phase("j")).isEqualTo(Phase.SUCCEEDED);
    }

    @Test
    void aWorkloadThatIsSpreadIsConfirmedOnceEachOfItsClustersHasShownItsCopy() {
        story.submit("web", Yaml.deployment("web", 1, 1), Yaml.placement("replicas: Duplicated"));
        restore();

        survey("a", objectsOf("web", 1));
        assertThat(story.phase("web")).isEqualTo(Phase.UNKNOWN);
        survey("b", objectsOf("web", 2));

        assertThat(story.view("web").reason()).isNull();
        assertThat(story.shares("web")).isEqualTo("a=1 b=1");
    }

    @Test
    void aFinishedWorkloadThatIsHeldSaysSo() {
        story.submit("j", job("j", 1, 2));
        story.cancel("j", null);
        restore();

        survey("a", objectsOf("j", 1));

        assertThat(story.view("j").message()).contains("Cancelled by", "cluster a has objects of this workload");
    }

    @Test
    void theHoldOutlastsItsClusterSinceTheWorkMayHaveMovedToAnother() {
        story.submit("j", job("j", 1, 1));
        restore();
        story.turn(plane -> plane.registry().unregister("a", true));

        story.rerun("j", job("j", 1, 1));
        assertThat(story.view("j").reason()).isEqualTo("Restored");
        assertThat(orders(b)).isEmpty();

        story.turn(plane -> plane.recovery().resume(Story.key("j"), "token 1"));
        assertThat(story.where("j")).isEqualTo("b");
    }

    @Test
    void noRequestButResumeOrDeleteGetsAnOrderSent() {
        story.submit("web", deployment("web", 1, 1));
        a.reports("web", Report.Start.BOUND, State.AVAILABLE);
        story.submit("web", deployment("web", 2, 1));
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.submit("gated", job("gated", 1, 1));
        restore();

        assertThatThrownBy(() -> story.cancel("web", null)).hasMessageContaining("resume it first");
        story.undefine("ok");
        story.drain("a");
        story.submit("web", deployment("web", 1, 1));
        story.rerun("web", deployment("web", 1, 1));
        story.pass(Duration.ofMinutes(20));

        assertThat(List.of(story.view("web").reason(), story.view("gated").reason()))
                .containsOnly("Restored");
        assertThat(orders(a)).isEmpty();
        assertThat(orders(b)).isEmpty();
    }

    @Test
    void aJobThatWasReplacedSinceIsConfirmedBySendingTheBundleThatRuns() {
        story.submit("j", job("j", 1, 2));
        restore();

        story.submit("j", job("j", 1, 3));
        survey("a", objectsOf("j", 2));

        assertThat(story.revisions("j")).isEqualTo("a@2");
    }

    @Test
    void aPlacedJobThatHasMovedSinceIsNotOrderedInItsOldCluster() {
        story.submit("j", job("j", 1, 2));
        restore();

        survey("a", List.of());
        survey("b", objectsOf("j", 2));
        story.pass(Duration.ofMinutes(2));

        assertThat(story.where("j")).isEqualTo("b");
        assertThat(orders(a)).isEmpty();
    }

    @Test
    void workWithoutATraceWaitsThroughDeadlinesAndRestartsUntilSomeoneResumesIt() {
        story.submit("placed", job("placed", 1, 4));
        story.submit("queued", job("queued", 1, 2));
        restore();
        survey("a", List.of());
        story.restart(Duration.ofHours(1), false);
        a = story.connect("a", TestFacts.nodes(16));
        story.pass(Duration.ofMinutes(2));

        assertThat(orders(a)).isEmpty();
        for (String name : List.of("placed", "queued")) {
            assertThat(story.phase(name)).isEqualTo(Phase.UNKNOWN);
            assertThat(story.view(name).message()).contains("may have run", "Resume it");
            assertThatThrownBy(() -> story.turn(plane -> plane.rescheduler().reschedule(Story.key(name), true)))
                    .hasMessageContaining("resume it first");
            story.turn(plane -> plane.recovery().resume(Story.key(name), "token 1"));
        }
        story.pass(Duration.ofSeconds(5));
        assertThat(orders(a)).hasSize(2).allMatch(ServerMessage.Run.class::isInstance);
    }

    @Test
    void aLaterRevisionInTheMemberIsNotOverwrittenAndIsAdoptedOnceItIsSentAgain() {
        story.submit("web", deployment("web", 1, 2), configMap("c", "old"));
        restore();
        List<MarkedObject> old = objectsOf("web", 1);
        story.submit("other", deployment("web", 1, 9), configMap("c", "new"));
        List<MarkedObject> later = Stream.concat(
                        old.stream().filter(MarkedObject::isRunnable),
                        objectsOf("other", 1).stream().filter(object -> !object.isRunnable()))
                .toList();

        survey("a", later);
        assertThat(story.view("web").message()).contains("cluster a has objects");
        story.submit("web", deployment("web", 1, 2), configMap("c", "new"));
        assertThat(orders(a)).isEmpty();

        survey("a", later);
        assertThat(a.delegation("web").revision()).isEqualTo(2);
    }

    @Test
    void aRemovalInTheBackupIsNotOrderedAgainUnlessSomeoneAsks() {
        for (String name : List.of("gone", "stays", "forgotten")) {
            story.submit(name, deployment(name, 1, 2), configMap(name, "x"));
            story.delete(name, false);
            a.add(TestFacts.nodes(16).toArray(Fact[]::new));
        }
        restore();

        survey(
                "a",
                Stream.concat(objectsOf("stays", 1).stream(), objectsOf("forgotten", 1).stream())
                        .toList());
        story.delete("forgotten", true);

        assertThat(List.of(story.exists("gone"), story.exists("forgotten"))).containsOnly(false);
        assertThat(story.view("stays").reason()).isEqualTo("Restored");
        assertThat(orders(a)).isEmpty();
        story.delete("stays", false);
        assertThat(orders(a)).singleElement().isInstanceOf(ServerMessage.Remove.class);
    }

    @Test
    void theRunBeforeARerunDoesNotPassForIt() {
        story.submit("j", job("j", 1, 2));
        a.reports("j", Report.Start.BOUND, State.SUCCEEDED);
        story.rerun("j", job("j", 1, 2));
        restore();

        survey("a", objectsOf("j", 1));
        assertThat(story.phase("j")).isEqualTo(Phase.UNKNOWN);

        survey("a", objectsOf("j", 2));
        assertThat(a.delegation("j").attempt().number()).isEqualTo(2);
    }

    @Test
    void theNumberOfALostAttemptIsNotUsedAgainEvenIfNoSurveyHasShownIt() {
        story.submit("j", job("j", 1, 8));
        restore();

        story.turn(plane -> plane.recovery().resume(Story.key("j"), "token 1"));
        a.add(TestFacts.nodes(16).toArray(Fact[]::new));

        assertThat(a.delegation("j").attempt().number()).isGreaterThan(10_000);

        a.refuses("j", false);
        a.ends("j", Report.Ending.WITHDRAWN);
        assertThat(story.state("j").attempts()).isEmpty();
        story.pass(Duration.ofSeconds(30));
        assertThat(story.where("j"))
                .as("after the usual first time of avoidance")
                .isEqualTo("a");
    }

    @Test
    void workThatHadEndedInTheBackupSkipsTheLostNumbersTooAndNewWorkDoesNot() {
        story.submit("old", job("old", 1, 8));
        story.cancel("old", null);
        restore();
        story.restart(Duration.ofHours(1), false);
        a = story.connect("a", TestFacts.nodes(4));
        b = story.connect("b", TestFacts.nodes(1));

        story.rerun("old", job("old", 1, 1));
        story.submit("new", job("new", 1, 2));

        assertThat(story.state("old").lastAttempt()).isGreaterThan(10_000);
        assertThat(story.state("new").lastAttempt()).isEqualTo(1);
    }

    @Test
    void noCheckIsAskedAgainAboutWorkThatHasPassedItSince() {
        story.define("scan", CheckType.HTTP, true, "");
        story.submit("j", job("j", 1, 2));
        assertThat(Permits.requests(story.state("j"))).hasSize(1);
        restore();
        assertThat(Permits.requests(story.state("j"))).isEmpty();

        survey("a", objectsOf("j", 1));

        assertThat(Permits.requests(story.state("j"))).isEmpty();
        assertThat(story.phase("j")).isEqualTo(Phase.PLACED);
    }

    @Test
    void aServiceThatIsResumedIsNotDoneUntilItsMemberSaysSoAgain() {
        story.submit("web", deployment("web", 1, 2));
        a.completes("web");
        restore();

        story.turn(plane -> plane.recovery().resume(Story.key("web"), "token 1"));
        assertThat(story.view("web").done()).isFalse();

        a.completes("web");
        assertThat(story.view("web").done()).isTrue();
    }

    @Test
    void aRolloutThatBeganAfterTheBackupStillHasItsDeadline() {
        story.submit("web", Yaml.deployment("web", 1, 8));
        restore();
        survey("b", objectsOf("web", 1));
        b.reports("web", Report.Start.BOUND, State.RUNNING);

        story.pass(Duration.ofHours(1));

        assertThat(story.view("web").reason()).isEqualTo("ProgressDeadlineExceeded");
    }

    @Test
    void replicasThatALostRevisionTookAwayCountAgainOnceTheBackupIsResumed() {
        story.submit("web", Yaml.deployment("web", 3, 1));
        a.completes("web");
        restore();
        story.turn(plane -> plane.recovery().resume(Story.key("web"), "token 1"));
        Report.Progress whole = a.progress("web", Report.Start.BOUND, State.RUNNING);
        RunnableStatus web = whole.runnables().get(0);
        RunnableStatus one =
                new RunnableStatus(web.ref(), web.digest(), State.RUNNING, 1, 1, null, null, null, List.of());

        a.report(new Report.Progress(whole.attempt(), 1, false, Report.Start.WAITING, null, List.of(one)));

        assertThat(story.cluster("a").held()).containsEntry("cpu", "3");
    }

    private void restore() {
        story.restart(Duration.ofHours(1), false);
        story.turn(plane -> plane.recovery().holdAll());
        a = story.connect("a", TestFacts.nodes(4));
        b = story.connect("b", TestFacts.nodes(1));
    }

    private void survey(String cluster, List<MarkedObject> objects) {
        story.turn(plane -> plane.recovery().surveyed(cluster, objects));
    }

    private List<MarkedObject> objectsOf(String name, int attempt) {
        return objectsOf(story.state(name), attempt);
    }

    public static List<MarkedObject> objectsOf(Workload workload, int attempt) {
        return workload.revision().spec().objects().stream()
                .map(object -> new MarkedObject(
                        "ci", object.ref(), "uid", new AttemptId(workload.id(), attempt), object.digest()))
                .toList();
    }

    private static List<ServerMessage> orders(ScriptedMember member) {
        return member.received.stream()
                .filter(message ->
                        !(message instanceof ServerMessage.Welcome || message instanceof ServerMessage.OrdersComplete))
                .toList();
    }
}
