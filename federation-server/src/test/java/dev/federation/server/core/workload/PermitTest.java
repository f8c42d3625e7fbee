package dev.federation.server.core.workload;

import static dev.federation.api.rest.CheckOutcome.FAILED;
import static dev.federation.api.rest.CheckOutcome.PASSED;
import static dev.federation.api.rest.CheckOutcome.PENDING;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.CheckView;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PermitTest {
    private static final String GATED = placement("checks: [ok], permit: {holdFor: 1m, timeout: 3m}");

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    @BeforeEach
    void defineACheck() {
        story.define("ok", CheckType.EXTERNAL, false, "");
        a.received.clear();
    }

    @Test
    void roomIsHeldAndTheClusterHearsNothingUntilTheLastPass() {
        story.define("scan", CheckType.EXTERNAL, true, "");
        WorkloadView waiting = story.submit("p", pod("p", 3), GATED);
        story.submit("q", pod("q", 3), placement("priority: 9"));
        story.answer("q", "scan", 1, PASSED);
        story.answer("p", "scan", 1, PASSED);

        assertThat(waiting.phase()).isEqualTo(Phase.WAITING);
        assertThat(waiting.message()).isEqualTo("Waiting for checks ok, scan");
        assertThat(waiting.placements()).isEmpty();
        assertThat(waiting.permit().roomHeldUntil())
                .isEqualTo(waiting.permit().askedAt().plusSeconds(60));
        assertThat(a.received).isEmpty();

        story.answer("p", "ok", 1, PASSED);

        assertThat(a.delegation("p").attempt().number()).isEqualTo(1);
        assertThat(story.view("q").reason()).isEqualTo("Unschedulable");
        assertThat(story.cluster("a").used()).containsEntry("cpu", "3");
        assertThat(story.view("p").checks()).allSatisfy(check -> {
            assertThat(check.answeredBy()).isEqualTo("token 1");
            assertThat(check.answeredAt()).isNotNull();
        });
        assertThat(story.history("p")).containsExactly("Submitted", "Waiting", "CheckPassed", "CheckPassed", "Placed");
    }

    @Test
    void aGatedWorkloadGoesWhereItWasAskedAboutAndTakesOneTurn() {
        story.join("b", 4);
        story.submit("p", pod("p", 1), GATED);
        story.submit("q", pod("q", 1));
        story.answer("p", "ok", 1, PASSED);
        story.submit("r", pod("r", 1));

        assertThat(Stream.of("p", "q", "r").map(story::where)).containsExactly("a", "b", "a");
    }

    @Test
    void aGatedWorkloadGoesElsewhereIfItsHeldClusterNoLongerFits() {
        story.join("b", 4);
        story.submit("p", pod("p", 1), GATED);
        story.register("a", Map.of(), List.of(), true);

        story.answer("p", "ok", 1, PASSED);

        assertThat(story.where("p")).isEqualTo("b");
        assertThat(story.cluster("a").used()).containsEntry("cpu", "0");
    }

    @Test
    void afterHoldForTheRoomGoesBackAndTheWorkloadKeepsWaiting() {
        story.submit("p", pod("p", 3), placement("checks: [ok], permit: {holdFor: 1m}, giveUpAfter: 30s"));
        story.submit("q", pod("q", 3));

        story.pass(Duration.ofSeconds(59));
        assertThat(story.where("q")).isEqualTo("-");
        story.pass(Duration.ofSeconds(1));
        assertThat(story.where("q")).isEqualTo("a");
        assertThat(story.phase("p")).isEqualTo(Phase.WAITING);
        assertThat(story.view("p").permit().roomHeldUntil()).isNull();

        story.answer("p", "ok", 1, PASSED);
        assertThat(story.view("p").reason())
                .as("the wait for the permit is not held against it")
                .isEqualTo("Unschedulable");
        assertThat(story.phase("p")).isEqualTo(Phase.PENDING);
        a.reports("q", Report.Start.BOUND, RunnableStatus.State.SUCCEEDED);
        assertThat(story.where("p")).isEqualTo("a");
    }

    @Test
    void theTimeoutSurvivesARestartAndALateApprovalStartsNothing() {
        story.submit("p", pod("p", 1), GATED);
        story.restart(Duration.ofSeconds(178), false);
        ScriptedMember back = story.connect("a", TestFacts.nodes(4));
        story.pass(Duration.ofSeconds(1));
        assertThat(story.phase("p")).isEqualTo(Phase.WAITING);

        story.pass(Duration.ofSeconds(1));

        assertThat(story.view("p"))
                .extracting(WorkloadView::phase, WorkloadView::reason, WorkloadView::message)
                .containsExactly(Phase.FAILED, "PermitTimeout", "Did not pass within 3m: check ok");
        assertThatThrownBy(() -> story.answer("p", "ok", 1, PASSED)).hasMessageContaining("rerun=true");
        assertThat(back.received(ServerMessage.Run.class)).isEmpty();
        assertThat(story.state("p").settled()).isTrue();
    }

    @Test
    void anApprovalThatIsTheFirstThingARestartedServerHearsIsStillLate() {
        story.submit("p", pod("p", 1), GATED);
        story.restart(Duration.ofMinutes(3), false);

        assertThatThrownBy(() -> story.answer("p", "ok", 1, PASSED)).hasMessageEndingWith("its permit has timed out");
    }

    @Test
    void anAnswerCountsOnlyForItsRevisionEvenAfterDeletion() {
        story.submit("p", pod("p", 1), GATED);
        story.submit("p", pod("p", 2), GATED);
        assertConflict("p", 1, "is at revision 2");
        assertThat(story.cluster("a").used()).containsEntry("cpu", "2");

        story.delete("p", false);
        assertConflict("p", 2, "was deleted");
        assertThat(story.cluster("a").used()).containsEntry("cpu", "0");

        story.submit("p", pod("p", 2), GATED);
        assertConflict("p", 2, "is at revision 3");
        assertThat(a.received).isEmpty();
    }

    @Test
    void aFailedCheckBlocksNeitherARerunNorALaterRevision() {
        story.submit("p", pod("p", 1), GATED);
        story.answer("p", "ok", 1, FAILED);
        assertThat(story.view("p").message()).isEqualTo("Check ok failed, by token 1: seen");
        assertThat(story.submit("p", pod("p", 1), GATED).phase()).isEqualTo(Phase.FAILED);

        story.rerun("p", pod("p", 1), GATED);
        assertThat(outcomes("p")).containsExactly(PENDING);
        story.answer("p", "ok", 2, FAILED);
        story.submit("p", pod("p", 2), GATED);
        story.answer("p", "ok", 3, PASSED);

        assertThat(a.delegation("p").revision()).isEqualTo(3);
    }

    @Test
    void thePreviousRevisionRunsOnThroughAWaitAFailureAndARerun() {
        story.submit("web", deployment("web", 1, 1));
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE);
        a.received.clear();

        assertThat(story.submit("web", deployment("web", 1, 2), GATED).phase()).isEqualTo(Phase.WAITING);
        assertThatThrownBy(() -> story.turn(plane -> plane.rescheduler().reschedule(Story.key("web"), true)))
                .hasMessageContaining("no permit yet");
        story.answer("web", "ok", 2, FAILED);
        assertThat(story.view("web").message()).endsWith("The previous revision stays as it is");
        story.rerun("web", deployment("web", 1, 2), GATED);
        assertThat(a.received).isEmpty();

        story.answer("web", "ok", 3, PASSED);
        assertThat(a.delegation("web"))
                .extracting(run -> run.attempt().number(), Delegation::revision)
                .containsExactly(1, 3);
    }

    @Test
    void aRerunWaitsForItsPermitAndLeavesServicesRunning() {
        String[] bundle = {deployment("web", 1, 1), pod("smoke", 1)};
        story.submit("web", bundle);
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE, RunnableStatus.State.FAILED);
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.rerun("web", bundle);
        story.answer("web", "ok", 2, FAILED);
        story.rerun("web", bundle);
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();

        assertThat(story.revisions("web")).isEqualTo("a@1");

        story.answer("web", "ok", 3, PASSED);

        assertThat(a.delegation("web"))
                .extracting(run -> run.attempt().number(), Delegation::revision)
                .containsExactly(1, 3);
    }

    @Test
    void anApprovedRevisionIsNotGatedAgainWhenItIsPlacedAgain() {
        ScriptedMember b = story.join("b", 4);
        story.submit("p", pod("p", 1), GATED);
        story.answer("p", "ok", 1, PASSED);
        story.define("ok", CheckType.EXTERNAL, true, "changed");

        a.refuses("p", false);
        a.ends("p", Report.Ending.WITHDRAWN);

        assertThat(b.delegation("p").attempt().number()).isEqualTo(2);
        assertThatThrownBy(() -> story.answer("p", "ok", 1, FAILED)).hasMessageEndingWith("let through already");
        story.answer("p", "ok", 1, PASSED);
    }

    @Test
    void whatWaitsOnlyForARequiredCheckIsReleasedWhenThatIsNoLongerDefined() {
        story.define("scan", CheckType.EXTERNAL, true, "");
        story.submit("p", pod("p", 1));
        story.restart(Duration.ZERO, false);
        story.connect("a", TestFacts.nodes(4));
        assertThat(story.phase("p")).isEqualTo(Phase.WAITING);

        story.undefine("scan");

        assertThat(story.where("p")).isEqualTo("a");
    }

    @Test
    void aReleaseThatWasStoredButNotActedOnHappensAfterARestart() {
        story.submit("p", pod("p", 1), GATED);
        story.restart(Duration.ZERO, true);
        story.answer("p", "ok", 1, PASSED);
        assertThat(story.where("p")).isEqualTo("-");

        story.restart(Duration.ZERO, false);
        story.connect("a", TestFacts.nodes(4));

        assertThat(story.where("p")).isEqualTo("a");
    }

    @Test
    void aNamedCheckThatIsDeletedFailsAndOneThatIsUnknownIsRefused() {
        story.submit("p", pod("p", 1), GATED);
        story.undefine("ok");

        assertThat(story.view("p").message()).isEqualTo("Check ok failed: Its definition was deleted");
        assertThatThrownBy(() -> story.submit("q", pod("q", 1), GATED))
                .hasMessage("No check ok is defined in namespace ci");
        story.turn(plane -> {});
        assertThat(story.exists("q")).isFalse();
    }

    @Test
    void aCheckThatBecomesRequiredOrChangesCatchesWhatIsStillQueued() {
        story.submit("p", pod("p", 8), GATED);
        story.answer("p", "ok", 1, PASSED);
        story.define("ok", CheckType.EXTERNAL, true, "");
        assertThat(outcomes("p")).containsExactly(PASSED);

        story.define("ok", CheckType.EXTERNAL, true, "stricter");
        story.define("scan", CheckType.EXTERNAL, true, "");
        story.join("big", 8);

        assertThat(outcomes("p")).containsExactly(PENDING, PENDING);
        assertThat(story.view("p").permit().cluster()).isEqualTo("big");
    }

    @Test
    void onlyTheResultOfTheOpenRequestCounts() {
        story.define("scan", CheckType.HTTP, true, "");
        story.submit("p", pod("p", 1));
        CheckRequest first = Permits.requests(story.state("p")).get(0);
        assertConflict("p", "scan", 1, "only an external check");
        story.turn(plane -> plane.checks().recordResult(first, CheckResult.pending("two\nlines")));
        assertThat(story.view("p").message()).isEqualTo("Waiting for check scan (two lines)");

        story.define("scan", CheckType.HTTP, true, "elsewhere");
        story.turn(plane -> plane.checks().recordResult(first, CheckResult.passed("", "old")));
        assertThat(story.phase("p")).isEqualTo(Phase.WAITING);

        CheckRequest second = Permits.requests(story.state("p")).get(0);
        story.turn(plane -> plane.checks().recordResult(second, CheckResult.passed("", "new")));
        assertThat(story.where("p")).isEqualTo("a");
    }

    @Test
    void aPodThatRunsOnUnderARefusedUpdateIsNotTakenForFinished() {
        refuseAnUpdateOfARunningPod();

        story.turn(plane -> plane.workloads().expire(Story.key("p"), Instant.MAX));

        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
        assertThatThrownBy(() -> story.turn(plane -> plane.registry().unregister("a", false)))
                .hasMessageContaining("still holds ci/p");
        a.reports("p", Report.Start.BOUND, RunnableStatus.State.SUCCEEDED);
        assertThat(story.state("p").idleSince()).isPresent();
    }

    @Test
    void aRefusedUpdateDoesNotHideThatAPodMayStillRunInARemovedCluster() {
        refuseAnUpdateOfARunningPod();
        story.join("b", 4);
        story.turn(plane -> plane.registry().unregister("a", true));

        assertThatThrownBy(() -> story.submit("p", pod("p", 1))).hasMessageContaining("may have run in cluster a");
    }

    private void refuseAnUpdateOfARunningPod() {
        story.submit("p", pod("p", 1));
        a.reports("p", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.submit("p", pod("p", 1), GATED);
        story.answer("p", "ok", 2, FAILED);
    }

    private List<CheckOutcome> outcomes(String name) {
        return story.view(name).checks().stream().map(CheckView::outcome).toList();
    }

    private void assertConflict(String name, int revision, String words) {
        assertConflict(name, "ok", revision, words);
    }

    private void assertConflict(String name, String check, int revision, String words) {
        assertThatThrownBy(() -> story.answer(name, check, revision, PASSED))
                .isInstanceOfSatisfying(
                        DeclinedException.class,
                        declined -> assertThat(declined.why()).isEqualTo(DeclinedException.Why.CONFLICT))
                .hasMessageContaining(words);
    }
}
