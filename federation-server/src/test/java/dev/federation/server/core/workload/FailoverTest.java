package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.MemberFact;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Drain;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverTest {
    private static final String WEB = deployment("web", 4, 1);
    private static final String AUTOSCALER = """
            {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
             spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
            """;

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);
    private final ScriptedMember b = story.join("b", 8);
    private final ScriptedMember c = story.join("c", 8);

    @Test
    void theOldCopyIsRemovedOnItsClustersReturnButOnlyOnceTheNewIsAvailable() {
        running("web", WEB);
        lose(a);
        assertThat(story.shares("web")).isEqualTo("[a=4] b=4");

        ScriptedMember back = story.connect("a", TestFacts.nodes(8));
        assertThat(back.received(ServerMessage.Remove.class)).isEmpty();
        back.disconnect();
        b.completes("web");
        assertThat(story.view("web").done()).isTrue();

        assertThat(story.connect("a", TestFacts.nodes(8)).received(ServerMessage.Remove.class))
                .extracting(remove -> remove.attempt().number())
                .containsExactly(1);
        assertThat(story.shares("web")).isEqualTo("b=4");
    }

    @ParameterizedTest
    @MethodSource
    void whatMustRunAtMostOnceStaysAndIsUnknown(String bundle) {
        story.submit("work", bundle);
        a.reports("work", Report.Start.BOUND, RunnableStatus.State.RUNNING);

        lose(a);

        assertThat(story.phase("work")).isEqualTo(Phase.UNKNOWN);
        assertThat(story.view("work").placements())
                .extracting(PlacementView::cluster)
                .containsExactly("a");
    }

    static Stream<String> whatMustRunAtMostOnceStaysAndIsUnknown() {
        return Stream.of(
                job("work", 1, 1),
                Yaml.pod("work", 1).replace("Never", "Always"),
                Yaml.bundle(WEB, job("migrate", 1, 1)),
                Yaml.bundle(WEB, placement("failover: false")));
    }

    @Test
    void aClaimKeepsItsWorkloadWhereTheDataIs() {
        WorkloadSpec content = WorkloadSpecBuilder.of(
                Yaml.read(
                        "ci", Yaml.withSpec(WEB, "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]")),
                Object::toString);

        assertThat(content.whyNoFailover()).get().asString().contains("Deployment web has claims");
    }

    @Test
    void aJobFailsOverIfItAsksToAndItsOutcomeIsTheNewCopys() {
        story.submit("work", job("work", 1, 1), placement("failover: true"));
        lose(a);
        ScriptedMember back = story.connect("a", TestFacts.nodes(8));

        back.reports("work", Report.Start.BOUND, RunnableStatus.State.FAILED);
        b.completes("work");

        assertThat(story.phase("work")).isEqualTo(Phase.SUCCEEDED);
        assertThat(back.last()).isInstanceOf(ServerMessage.Remove.class);
    }

    @Test
    void aJobThatHasFinishedIsNotRunAgainWhenItsServiceFailsOver() {
        running("web", WEB, job("migrate", 1, 1), placement("failover: true"));

        lose(a);

        assertThat(b.delegation("web").objects())
                .extracting(item -> item.ref().kind())
                .containsExactly("Deployment");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailoverUsesTheLastPermittedRevision(boolean rejected) {
        running("web", WEB);
        story.define("scan", CheckType.EXTERNAL, true, "");
        story.submit("web", Yaml.withImage(WEB, "unscanned"));
        if (rejected) {
            story.answer("web", "scan", 2, CheckOutcome.FAILED);
        }

        lose(a);
        b.completes("web");

        assertThat(story.revisions("web")).isEqualTo("b@1");
    }

    @Test
    void withNowhereToGoItSaysSoAndStaysIfItsClusterReturnsFirst() {
        running("web", WEB, placement("clusterSelector: {matchLabels: {federation.dev/cluster: a}}"));
        lose(a);
        assertThat(story.view("web").message())
                .contains("Cluster a was last seen", "It waits for another", "b, c: Labels do not match");

        story.connect("a", TestFacts.nodes(8)).completes("web");

        assertThat(story.shares("web")).isEqualTo("a=4");
        assertThat(story.view("web")).returns(true, WorkloadView::done).returns(null, WorkloadView::reason);
    }

    @Test
    void aSilentMajorityMovesNothingNorDoesItsReturnOneByOne() {
        running("web", WEB);
        lose(a, b);
        story.pass(Story.LOST_AFTER);
        assertThat(story.shares("web")).isEqualTo("a=4");

        story.connect("b", TestFacts.nodes(8));
        story.pass(Duration.ofSeconds(20));
        assertThat(story.shares("web")).isEqualTo("a=4");
        story.pass(Duration.ofSeconds(30));
        assertThat(story.shares("web")).startsWith("[a=4] ");
    }

    @Test
    void aMemberThatIsSendingItsSnapshotAfterAnOutageGetsLongerButNotForEver() {
        running("web", WEB);
        lose(a, b);
        ScriptedMember slow = story.dial("a").hello("uid-a");
        story.turn(plane -> plane.agents().heard(slow));
        story.connect("b", TestFacts.nodes(8));

        story.pass(Story.LOST_AFTER.minusSeconds(1));
        assertThat(story.shares("web")).isEqualTo("a=4");

        story.pass(Duration.ofSeconds(20));
        assertThat(story.shares("web")).startsWith("[a=4] ");
    }

    @Test
    void aServerOutageMovesNothing() {
        running("web", WEB);

        story.restart(Duration.ofHours(2), false);
        story.connect("b", TestFacts.nodes(8));
        story.connect("c", TestFacts.nodes(8));
        story.pass(Story.LOST_AFTER.minusSeconds(1));

        assertThat(story.shares("web")).isEqualTo("a=4");
    }

    @Test
    void aLostShareGoesToTheOthersAsFarAsItFits() {
        story.submit("web", deployment("web", 9, 2), placement("replicas: Divided"));
        List.of(a, b, c).forEach(member -> member.completes("web"));

        lose(a);
        assertThat(story.shares("web")).isEqualTo("[a=3] b=4 c=4");
        assertThat(story.view("web").message()).startsWith("No room for 1 of the 9 replicas");
        assertThat(story.view("web").replicas()).isEqualTo(9);
        c.add(TestFacts.node("more", 2));
        b.completes("web");
        c.completes("web");

        assertThat(story.shares("web")).isEqualTo("b=4 c=5");
    }

    @Test
    void aDrainMovesServicesWithoutAGapAndNamesWhatStays() {
        running("web", WEB);
        story.submit(
                "work", job("work", 1, 1), placement("clusterSelector: {matchLabels: {federation.dev/cluster: a}}"));

        Drain drain = story.drain("a");

        assertThat(drain.moving())
                .containsExactly(new Drain.Entry("ci", "web", "Its copy in a goes once the others are available"));
        assertThat(drain.staying()).containsExactly(new Drain.Entry("ci", "work", "It is left to finish"));
        assertThat(story.cluster("a").cordoned()).isTrue();
        b.reports("web", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
        assertThat(story.view("web").readyReplicas()).isEqualTo(4);
        b.completes("web");
        assertThat(a.last()).isInstanceOf(ServerMessage.Remove.class);
    }

    @Test
    void aDrainIsNotHeldUpByTheQuotaThatTheOldCopyUses() {
        story.agree("ci", "cpu=4", 1);
        running("web", WEB);

        story.drain("a");

        assertThat(story.shares("web")).isEqualTo("[a=4] b=4");
    }

    @Test
    void uncordoningCallsOffAMoveThatHasFoundNoRoom() {
        running("web", WEB, placement("clusterSelector: {matchLabels: {federation.dev/cluster: a}}"));
        assertThat(story.drain("a").moving().get(0).message()).startsWith("No cluster fits");
        assertThat(story.view("web"))
                .returns(Phase.RUNNING, WorkloadView::phase)
                .returns(4, WorkloadView::replicas);

        story.register("a", 1);

        assertThat(story.view("web").done()).isTrue();
    }

    @Test
    void aNewCopyStartsWithTheReplicasThatItsAutoscalerHadReached() {
        MemberFact scaling = new MemberFact(
                "v1.34.3",
                List.of("*"),
                List.of(),
                Set.of("Deployment.apps", "HorizontalPodAutoscaler.autoscaling"),
                Set.of("apps/v1 Deployment", "autoscaling/v2 HorizontalPodAutoscaler"));
        a.add(scaling);
        b.add(scaling);
        story.submit("web", WEB, AUTOSCALER);
        Delegation.Item web = a.delegation("web").objects().get(1);
        a.report(new Report.Progress(
                a.delegation("web").attempt(),
                1,
                true,
                Report.Start.BOUND,
                null,
                List.of(new RunnableStatus(
                        web.ref(), web.digest(), RunnableStatus.State.AVAILABLE, 7, 7, null, null, null, List.of()))));

        story.drain("a");

        assertThat(story.shares("web")).isEqualTo("[a=7] b=7");
        assertThat(b.delegation("web")
                        .objects()
                        .get(1)
                        .document()
                        .at("/spec/replicas")
                        .intValue())
                .isEqualTo(7);
    }

    @Test
    void anUpdateThatFitsNowhereDoesNotStandInTheWay() {
        running("web", WEB);
        story.submit("web", deployment("web", 4, 3));

        lose(a);

        assertThat(story.revisions("web")).isEqualTo("a@1 b@1");
    }

    @Test
    void aSmallerRevisionIsAskedItsChecksAndPlacedIfTheOldOneFitsNowhere() {
        a.add(TestFacts.node("large", 32));
        running("web", deployment("web", 1, 32));
        lose(a);
        story.define("scan", CheckType.EXTERNAL, true, "");

        story.submit("web", deployment("web", 1, 8));
        assertThat(story.view("web").permit().cluster()).isEqualTo("b");
        assertThat(story.cluster("b").held().get("cpu")).isNull();
        story.answer("web", "scan", 2, CheckOutcome.PASSED);

        assertThat(story.revisions("web")).isEqualTo("a@1 b@2");
    }

    @Test
    void aDuplicateIsDrainedOnceAnyOtherIsAvailable() {
        running("web", WEB, placement("replicas: Duplicated"));
        story.drain("a");
        assertThat(story.shares("web")).isEqualTo("[a=4] b=4 c=4");

        c.completes("web");

        assertThat(story.shares("web")).isEqualTo("b=4 c=4");
    }

    @Test
    void aDrainGoesOnIfTheClusterOfItsNewCopyIsRemoved() {
        running("web", WEB);
        story.drain("a");

        story.turn(plane -> plane.registry().unregister("b", true));

        assertThat(story.shares("web")).isEqualTo("[a=4] c=4");
    }

    private void running(String name, String... documents) {
        story.submit(name, documents);
        a.completes(name);
    }

    private void lose(ScriptedMember... members) {
        Stream.of(members).forEach(story::silence);
        story.pass(Story.LOST_AFTER.plusSeconds(1));
    }

    @Test
    void aCancelledCopyThatWasLeavingHasNoBearingOnTheNextRevision() {
        running("web", WEB);
        story.drain("a");
        story.cancel("web", null);
        b.ends("web", Report.Ending.REMOVED);
        story.agree("ci", "cpu=1", 1);

        assertThat(story.submit("web", deployment("web", 2, 1)).reason()).isEqualTo("OverQuota");

        story.agree("ci", "", 1);
        c.completes("web");
        assertThat(story.view("web").reason()).isNull();
    }

    @Test
    void aRevisionThatIsTheOnlyWayOutGoesOnceItsQuotaAllows() {
        running("web", WEB, placement("clusterSelector: {matchLabels: {federation.dev/cluster: a}}"));
        story.agree("ci", "cpu=4", 1);
        story.drain("a");
        story.submit("web", WEB);
        assertThat(story.shares("web")).isEqualTo("[a=4]");

        story.agree("ci", "cpu=8", 1);

        assertThat(story.shares("web")).isEqualTo("[a=4] b=4");
    }

    @Test
    void aRejectedRevisionDoesNotRemoveTheLostJobBeforeIt() {
        String terms = placement("failover: true, clusterSelector: {matchLabels: {federation.dev/cluster: a}}");
        story.submit("work", job("work", 1, 1), terms);
        lose(a);
        story.define("scan", CheckType.EXTERNAL, true, "");
        story.submit("work", job("next", 1, 1));

        story.answer("work", "scan", 2, CheckOutcome.FAILED);

        assertThat(story.connect("a", TestFacts.nodes(8)).received(ServerMessage.Remove.class))
                .isEmpty();
        assertThat(story.shares("work")).isEqualTo("a=1");
    }
}
