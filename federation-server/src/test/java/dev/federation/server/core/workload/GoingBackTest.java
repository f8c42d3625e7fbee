package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.annotated;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.statefulSet;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ClaimSpec;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.StorageClassFact;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What the return to the last good revision does to Jobs, and to other workloads. */
class GoingBackTest {
    private static final String WEB = deployment("web", 1, 1);
    private static final String NEXT = withImage(WEB, "app:2");

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);

    @Test
    void aJobThatEndedWhileTheUpdateWaitedDoesNotRunAgain() {
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.submit("app", WEB, job("first", 1, 1));
        story.answer("app", "ok", 1, CheckOutcome.PASSED);
        a.reports("app", BOUND, State.AVAILABLE, State.RUNNING);
        story.submit("app", NEXT, job("second", 1, 1));
        a.completes("app");
        story.answer("app", "ok", 2, CheckOutcome.PASSED);
        a.reports("app", BOUND, State.AVAILABLE, State.RUNNING);
        story.cancel("app", 2);

        assertThat(a.delegation("app").objects())
                .extracting(item -> item.ref().name())
                .containsExactly("web");
    }

    @Test
    void aJobThatTheUpdateDroppedHalfWayIsNotCreatedAgain() {
        story.submit("app", WEB, job("first", 1, 1));
        a.reports("app", BOUND, State.AVAILABLE, State.RUNNING);
        Delegation first = a.delegation("app");
        story.submit("app", NEXT, job("second", 1, 1));
        a.reports("app", BOUND, State.AVAILABLE, State.RUNNING);
        story.cancel("app", 2);

        assertThat(a.delegation("app").revision()).isEqualTo(1);
        assertThat(a.delegation("app").created())
                .containsExactly(first.objects().get(1).digest());
    }

    @Test
    void aJobThatTheUpdateDroppedDoesNotRunAgainAfterAMove() {
        story.submit("app", WEB, job("first", 1, 1));
        a.completes("app");
        ScriptedMember b = story.join("b", 8);
        story.submit("app", NEXT);
        story.turn(plane -> plane.rescheduler().reschedule(Story.key("app"), false));
        a.ends("app", Report.Ending.REMOVED);

        story.cancel("app", 2);

        assertThat(story.revisions("app")).isEqualTo("b@1");
        assertThat(b.delegation("app").objects())
                .extracting(item -> item.ref().name())
                .containsExactly("web");
    }

    @Test
    void anUpdateThatHasSucceededIsNotUndone() {
        story.submit("app", WEB);
        a.completes("app");
        story.submit("app", job("export", 1, 1));
        a.completes("app");

        assertThatThrownBy(() -> story.cancel("app", null)).hasMessageContaining("succeeded already");
        assertThat(story.revisions("app")).isEqualTo("a@2");
    }

    @Test
    void aRevisionThatHadFailedStillOwesItsJobCheckToANewCluster() {
        story.define("migrate", CheckType.JOB, true, "");
        String[] bundle = {WEB, job("seed", 1, 1), placement("replicas: Duplicated, rollout: {maxConcurrent: 2}")};
        story.submit("app", bundle);
        passJobCheck("check-1");
        a.reports("app", BOUND, State.AVAILABLE, State.FAILED);
        story.rerun("app", bundle);
        passJobCheck("check-2");
        story.cancel("app", 2);
        a.reports("app", BOUND, State.AVAILABLE);
        story.join("b", 8);

        assertThat(story.revisions("app")).isEqualTo("a@1");
    }

    @Test
    void aDatabaseDoesNotFollowTheDrainedUpdateThatDroppedIt() {
        Fact standard = new StorageClassFact("standard", false, true, NodeSelector.ANY, true, 0);
        ClaimSpec spec = new ClaimSpec(
                "standard", 1L << 30, Set.of("ReadWriteOnce"), "Filesystem", LabelSelector.EVERYTHING, "pv");
        a.add(standard);
        story.submit("app", statefulSet("db", true));
        a.add(new ClaimFact("ci/data-db-0", spec, ClaimFact.State.BOUND, ""));
        a.completes("app");
        story.join("b", 8).add(standard);
        story.submit("app", WEB);
        story.drain("a");
        story.cancel("app", 2);

        assertThat(story.revisions("app")).doesNotContain("b@1");
    }

    @Test
    void aDrainedUpdateWithNowhereToGoGoesBackWhereItIs() {
        story.submit("app", WEB);
        a.completes("app");
        story.submit("app", NEXT);
        story.drain("a");
        story.cancel("app", 2);

        assertThat(story.view("app").message()).contains("It is going back to revision 1");
        assertThat(story.revisions("app")).isEqualTo("a@1");
    }

    @Test
    void aRevisionThatBecomesDoneWhileTheNextWaitsIsTheGoodOne() {
        story.submit("app", WEB);
        a.completes("app");
        story.submit("app", NEXT);
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.submit("app", withImage(WEB, "app:3"));
        a.completes("app");
        story.answer("app", "ok", 3, CheckOutcome.PASSED);

        story.cancel("app", 3);

        assertThat(story.revisions("app")).isEqualTo("a@2");
    }

    @Test
    void anInstallHookThatTheUpdateNeverRanDoesNotBlockTheNext() {
        String init = annotated(job("init", 1, 1), "helm.sh/hook", "post-install");
        story.submit("app", WEB, init);
        a.completes("app");
        story.submit("app", NEXT, withImage(init, "app:2"));
        story.cancel("app", 2);
        story.submit("app", withImage(WEB, "app:3"), withImage(init, "app:2"));

        assertThat(story.revisions("app")).isEqualTo("a@3");
    }

    @Test
    void workloadsThatChangedASharedCompanionGoBackTogether() {
        String api = deployment("api", 1, 1);
        story.submit("web", WEB, configMap("shared", "1"));
        story.submit("api", api, configMap("shared", "1"));
        a.completes("web");
        a.completes("api");
        story.submit("web", NEXT, configMap("shared", "2"));
        story.submit("api", api, configMap("shared", "2"));

        story.cancel("web", 2);
        assertThat(story.view("web").message()).contains("Conflict: workload api");
        story.cancel("api", 2);
        assertThat(story.revisions("web") + " " + story.revisions("api")).isEqualTo("a@1 a@1");
    }

    private void passJobCheck(String name) {
        story.runJob(Permits.requests(story.state("app")).get(0), name, job(name, 1, 1));
        a.completes(name);
    }
}
