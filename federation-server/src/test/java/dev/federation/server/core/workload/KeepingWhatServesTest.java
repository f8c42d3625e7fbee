package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.cronJob;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.statefulSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Json;
import dev.federation.api.rest.Drain;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeepingWhatServesTest {
    private static final String WEB = deployment("web", 1, 1);

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    @Test
    void aRenamedDeploymentMustFitBesideTheOldOneWhichARollbackFindsInPlace() {
        story.submit("web", deployment("old", 1, 3));
        a.delta(List.of(a.podOf("web", 0, "n0")), List.of(), a.progress("web", BOUND, State.AVAILABLE));

        assertThat(story.submit("web", deployment("new", 1, 3)).message()).contains("Insufficient cpu");
        story.submit("web", deployment("new", 1, 1));
        Report.Progress stuck = a.progress("web", BOUND, State.PENDING);
        a.report(new Report.Progress(stuck.attempt(), 3, true, BOUND, null, stuck.runnables(), true, stuck.sequence()));
        assertThat(story.state("web").staying().get(0).order().update().dropped())
                .hasSize(1);

        story.submit("web", deployment("old", 1, 3));
        assertThat(story.revisions("web")).isEqualTo("a@4");
        assertThat(a.delegation("web").dropped()).extracting(ObjectRef::name).containsExactly("new");
    }

    @Test
    void aSharedCompanionChangesOnlyWhenAllItsUsersHaveTheSameNewContent() {
        story.submit("web", WEB, configMap("shared", "1"));
        story.submit("api", deployment("api", 1, 1), configMap("shared", "1"));

        assertThat(story.submit("web", WEB, configMap("shared", "2")).message())
                .contains("Conflict: workload api has a different ConfigMap shared");
        story.submit("api", deployment("api", 1, 1), configMap("shared", "3"));
        assertThat(story.revisions("web") + " " + story.revisions("api")).isEqualTo("a@1 a@1");
        story.submit("api", deployment("api", 1, 1), configMap("shared", "2"));
        assertThat(story.revisions("web") + " " + story.revisions("api")).isEqualTo("a@2 a@3");
    }

    @Test
    void neitherACronJobNorAStatefulSetFailsOverUnlessAsked() {
        story.submit("cron", cronJob("cron", 1));
        story.submit("set", statefulSet("set", false));
        story.submit("asked", cronJob("asked", 1), placement("failover: true"));
        Stream.of("cron", "set", "asked").forEach(a::completes);
        story.join("b", 4);
        a.disconnect();
        story.pass(Story.LOST_AFTER.plusMinutes(1));

        assertThat(story.drain("a").staying()).extracting(Drain.Entry::name).containsExactlyInAnyOrder("cron", "set");
        assertThat(Stream.of("cron", "set", "asked").map(story::where)).containsExactly("a", "a", "b");
    }

    @Test
    void aDrainMovesACronJobAndListsItUntilItsLastRunHasEnded() {
        story.submit("cron", cronJob("cron", 1));
        a.completes("cron");
        ScriptedMember b = story.join("b", 4);
        story.drain("a");
        b.completes("cron");
        assertThat(a.received(ServerMessage.Remove.class))
                .extracting(ServerMessage.Remove::cause)
                .containsExactly(ServerMessage.Remove.Cause.MOVED);

        a.report(new Report.Removing(a.delegation("cron").attempt(), "Job cron-1 still runs"));
        assertThat(story.drain("a").moving())
                .extracting(Drain.Entry::message)
                .containsExactly("Its copy in a is being removed: Job cron-1 still runs");
        a.ends("cron", Report.Ending.REMOVED);
        assertThat(story.drain("a").moving()).isEmpty();
    }

    @Test
    void aCancellationStopsTheRunsOfACronJobThatWasOnceMoved() {
        story.submit("cron", cronJob("cron", 1));
        a.completes("cron");
        ScriptedMember b = story.join("b", 4);
        story.turn(plane -> plane.rescheduler().reschedule(Story.key("cron"), false));
        a.ends("cron", Report.Ending.REMOVED);
        b.completes("cron");
        story.cancel("cron", null);

        assertThat(b.received(ServerMessage.Remove.class))
                .extracting(ServerMessage.Remove::cause)
                .containsExactly(ServerMessage.Remove.Cause.STOPPED);
    }

    @Test
    void aDrainedCronJobIsSuspendedForJustAsLongAsAnotherClusterHasIt() {
        story.submit("app", WEB, cronJob("cron", 1));
        a.completes("app");
        story.drain("a");
        assertThat(suspended(a)).as("while nothing replaces it").isEmpty();

        ScriptedMember b = story.join("b", 4);
        assertThat(suspended(a)).containsExactly("cron");
        assertThat(suspended(b)).isEmpty();
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();

        b.refuses("app", false);
        assertThat(suspended(a)).isEmpty();
    }

    private static List<String> suspended(ScriptedMember member) {
        return member.delegation("app").objects().stream()
                .filter(item -> item.document().at("/spec/suspend").booleanValue(false))
                .map(item -> item.ref().name())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void replicasThatTheMembersAutoscalerHasSetSurviveAMove(boolean drain) {
        story.submit("web", WEB);
        Report.Progress one = a.progress("web", BOUND, State.AVAILABLE);
        RunnableStatus web = one.runnables().get(0);
        RunnableStatus three =
                new RunnableStatus(web.ref(), web.digest(), State.AVAILABLE, 3, 3, null, null, null, List.of(), true);
        a.report(new Report.Progress(one.attempt(), 1, true, BOUND, null, List.of(three)));
        ScriptedMember b = story.join("b", 4);

        if (drain) {
            story.drain("a");
        } else {
            story.turn(plane -> plane.rescheduler().reschedule(Story.key("web"), false));
            a.ends("web", Report.Ending.REMOVED);
        }

        assertThat(b.delegation("web")
                        .objects()
                        .get(0)
                        .document()
                        .at("/spec/replicas")
                        .intValue())
                .isEqualTo(3);

        b.completes("web");
        story.submit("web", Yaml.withImage(WEB, "app:2"));
        assertThat(story.state("web").staying().get(0).spec().podSets().get(0).replicas())
                .isEqualTo(3);
        b.completes("web");
        story.submit("web", deployment("web", 2, 1));
        assertThat(story.state("web").staying().get(0).spec().podSets().get(0).replicas())
                .isEqualTo(2);
    }

    @Test
    void anAgentThatWouldDeleteTooMuchGetsNoSuchWorkAndIsNamed() {
        story.submit("cron", cronJob("cron", 1));
        story.submit("web", WEB, configMap("old", "1"));
        ScriptedMember older = olderAgent();
        Stream.of("cron", "web").forEach(older::completes);

        String lacks = "lacks the feature SafeRemoval; upgrade it";
        assertThat(story.submit("kept", Yaml.annotated(configMap("c", "1"), "helm.sh/resource-policy", "keep"))
                        .message())
                .endsWith("a: The agent " + lacks);
        assertThat(story.submit("web", WEB, configMap("new", "1")).message()).endsWith(lacks);
        assertThat(story.submit("plain", job("plain", 1, 1)).phase()).isEqualTo(Phase.PLACED);
        assertThat(story.drain("a").staying()).extracting(Drain.Entry::message).contains("The agent of a " + lacks);

        older.disconnect();
        story.register("a", Map.of(), List.of(), false);
        story.connect("a", TestFacts.nodes(4));
        assertThat(story.where("kept")).isEqualTo("a");
    }

    @Test
    void aLateReportFromBeforeACancelledUpdateDoesNotShowThatTheServiceIsBack() {
        story.submit("web", WEB);
        Report.Progress late = a.progress("web", BOUND, State.AVAILABLE);
        a.report(late);
        story.submit("web", deployment("web", 0, 1), configMap("new", "1"));
        story.cancel("web", null);

        a.report(late);

        assertThat(story.view("web").message()).endsWith("It is going back to revision 1");
        assertThat(story.state("web").staying().get(0).order().toRemove()).hasSize(1);
        a.completes("web");
        assertThat(story.view("web").message()).endsWith("It is back at revision 1");
    }

    @Test
    void anUpdateThatAddedObjectsIsUndoneEvenByAnAgentWithoutSafeRemoval() {
        story.submit("web", WEB);
        ScriptedMember older = olderAgent();
        older.completes("web");
        story.submit("web", WEB, Yaml.job("added", 1, 1));

        story.cancel("web", null);

        assertThat(older.delegation("web").revision()).isEqualTo(1);
        assertThat(older.delegation("web").dropped())
                .extracting(ObjectRef::name)
                .containsExactly("added");
    }

    private ScriptedMember olderAgent() {
        a.disconnect();
        ScriptedMember older = story.dial("a");
        story.turn(plane -> plane.agents().hello(older, Json.MAPPER.readValue("""
    {"type": "Hello", "protocol": 1, "agentVersion": "0.1.0", "clusterUid": "uid-a"}""", AgentMessage.Hello.class)));
        older.sync(TestFacts.nodes(4));
        return older;
    }
}
