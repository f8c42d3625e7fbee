package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.workload.status.WaitCondition;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job check comes after the other checks, and runs once for each revision in each cluster that gets it. */
class JobChecksInEachClusterTest extends JobCheckStory {
    @Test
    void theJobWaitsForEveryOtherCheck() {
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.define("scan", CheckType.HTTP, true, "");
        story.submit("web", WEB);
        CheckRequest scan = openRequests().get(0);
        assertThat(asked()).containsExactly("scan 1 a");

        story.turn(plane -> plane.checks().recordResult(scan, CheckResult.passed("", "scanner")));
        assertThat(asked()).isEmpty();
        story.answer("web", "ok", 1, CheckOutcome.PASSED);

        assertThat(asked()).containsExactly("migrate 1 a");
        assertThat(story.phase("web")).isEqualTo(Phase.WAITING);
        succeedIn("a");
        assertThat(story.revisions("web")).isEqualTo("a@1");
        assertThat(story.occurred(MetricEvent.PermitEnded.class)).hasSize(1);
    }

    @Test
    void aPassThatIsTakenBackKeepsTheJobFromRunning() {
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.submit("web", WEB);
        story.answer("web", "ok", 1, CheckOutcome.PASSED);
        CheckRequest asked = openRequests().get(0);

        story.answer("web", "ok", 1, CheckOutcome.FAILED);
        story.runJob(asked, "late", job("late", 1, 1));

        assertThat(story.exists("late")).isFalse();
        assertThat(story.view("web").reason()).isEqualTo("CheckFailed");
    }

    @Test
    void theJobGoesToAClusterThatCanStillTakeTheWorkOnceTheOthersHavePassed() {
        story.define("ok", CheckType.EXTERNAL, true, "");
        story.submit("web", WEB);
        story.register("a", Map.of(), List.of(), true);

        story.answer("web", "ok", 1, CheckOutcome.PASSED);

        assertThat(asked()).containsExactly("migrate 1 b");
    }

    @Test
    void severalRunOneAtATimeAndNoneAfterAFailure() {
        story.define("audit", CheckType.JOB, true, "");
        story.define("warm", CheckType.JOB, true, "");
        story.submit("web", WEB);
        assertThat(asked()).containsExactly("audit 1 a");

        succeedIn("a");
        assertThat(asked()).containsExactly("migrate 1 a");
        failIn("a");

        assertThat(asked()).isEmpty();
        assertThat(story.view("web").checks())
                .extracting(check -> check.outcome())
                .containsExactly(CheckOutcome.PASSED, CheckOutcome.FAILED, CheckOutcome.PENDING);
    }

    @Test
    void eachDuplicateWaitsForItsOwnJobAndSoDoesAClusterThatJoinsLater() {
        story.submit("web", WEB, DUPLICATED);
        assertThat(asked()).containsExactly("migrate 1 a", "migrate 1 b");

        succeedIn("b");
        member("b").completes("web");
        assertThat(story.revisions("web")).isEqualTo("b@1");
        assertThat(story.view("web").done()).isFalse();
        assertThat(story.view("web").message()).isEqualTo("Waiting for check migrate in a");
        succeedIn("a");
        member("a").completes("web");
        assertThat(story.view("web").done()).isTrue();

        join("c");
        assertThat(story.revisions("web")).isEqualTo("a@1 b@1");
        succeedIn("c");
        assertThat(story.revisions("web")).isEqualTo("a@1 b@1 c@1");
        assertThat(jobs).hasSize(3);
    }

    @Test
    void aDuplicatedJobHasNotSucceededWhileAnotherClusterRunsTheCheck() {
        story.submit("web", job("web", 1, 1), DUPLICATED);
        succeedIn("a");
        member("a").completes("web");
        assertThat(story.phase("web")).isNotEqualTo(Phase.SUCCEEDED);

        failIn("b");

        assertThat(story.phase("web")).isEqualTo(Phase.FAILED);
    }

    @Test
    void aDividedBundleKeepsItsSharesWhileItsJobsRun() {
        story.submit("web", WEB, placement("replicas: Divided"));
        succeedIn("a");
        succeedIn("b");

        assertThat(story.shares("web")).isEqualTo("a=2 b=2");
    }

    @Test
    void aClusterWithNoShareRunsNoJob() {
        story.submit("web", deployment("web", 1, 1), placement("replicas: Divided"));
        succeedIn("a");

        assertThat(story.shares("web")).isEqualTo("a=1");
        assertThat(asked()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Duplicated", "Divided"})
    void theJobsOfAnUpdateKeepInStepWithItsRollout(String spread) {
        String placement = placement("replicas: " + spread);
        serving(WEB, placement);

        story.submit("web", NEXT, placement);
        String first = onlyCluster();
        succeedIn(first);
        assertThat(story.revisions("web")).contains(first + "@2").contains("@1");
        assertThat(asked()).isEmpty();

        member(first).completes("web");
        String second = onlyCluster();
        assertThat(story.revisions("web")).contains(second + "@1");
        succeedIn(second);
        member(second).completes("web");

        assertThat(story.revisions("web")).isEqualTo("a@2 b@2");
        assertThat(story.view("web").done()).isTrue();
        assertThat(jobs).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Duplicated", "Divided"})
    void aJobThatFailsInOneClusterHaltsTheRolloutAndLeavesWhatServes(String spread) {
        join("c");
        String placement = placement("replicas: " + spread);
        serving(WEB, placement);
        story.submit("web", NEXT, placement);
        String first = onlyCluster();
        succeedIn(first);
        member(first).completes("web");
        String revisions = story.revisions("web");
        String shares = story.shares("web");

        String second = onlyCluster();
        failIn(second);
        story.pass(Duration.ofMinutes(1));

        assertThat(asked()).isEmpty();
        assertThat(story.revisions("web")).isEqualTo(revisions);
        assertThat(story.shares("web")).isEqualTo(shares);
        assertThat(story.view("web").message()).startsWith(second + ": Check migrate failed");
        assertThat(WaitCondition.outOfReach(story.state("web"))).isTrue();
        assertThat(members.values())
                .allMatch(member -> member.received(ServerMessage.Remove.class).isEmpty());
    }

    @Test
    void aFailureInAClusterThatJoinsLaterStandsUntilARerun() {
        serving(WEB, DUPLICATED);
        join("c");
        failIn("c");
        member("a").completes("web");

        assertThat(story.revisions("web")).isEqualTo("a@1 b@1");
        assertThat(story.view("web").reason()).isEqualTo("CheckFailed");

        story.rerun("web", WEB, DUPLICATED);
        assertThat(openRequests()).extracting(CheckRequest::revision).containsExactly(2);
    }

    @Test
    void aJobThatDoesNotEndTimesOutAcrossARestart() {
        serving(WEB, DUPLICATED);
        join("c");
        List<CheckRequest> before = openRequests();

        story.restart(Duration.ofMinutes(59), false);
        assertThat(openRequests()).isEqualTo(before);
        story.restart(Duration.ofMinutes(1), false);
        List.of("a", "b", "c").forEach(cluster -> story.connect(cluster, TestFacts.nodes(8)));

        assertThat(story.state("web").halt().reason()).isEqualTo("PermitTimeout");
        assertThat(story.revisions("web")).isEqualTo("a@1 b@1");
    }

    @Test
    void aClusterThatIsRemovedAndJoinsAgainGetsAJobOfItsOwn() {
        serving(WEB, DUPLICATED);

        story.turn(plane -> plane.registry().unregister("b", true));
        story.silence(member("b"));
        join("b");

        assertThat(openRequests()).singleElement().matches(question -> !jobs.containsKey(question.id()));
    }

    @Test
    void aLaterClusterGetsTheJobAsItIsDefinedThen() {
        serving(WEB, DUPLICATED);
        UUID old = story.state("web").permit().checks().get(0).rule().edition();

        story.define("migrate", CheckType.JOB, true, "changed");
        assertThat(asked()).isEmpty();
        join("c");
        assertThat(openRequests())
                .singleElement()
                .matches(question -> !question.edition().equals(old));

        story.undefine("migrate");
        assertThat(story.revisions("web")).isEqualTo("a@1 b@1 c@1");
    }

    @Test
    void aNamedCheckThatIsDeletedLetsNothingIntoALaterCluster() {
        serving(WEB, placement("replicas: Duplicated, checks: [migrate]"));
        story.undefine("migrate");

        join("c");

        assertThat(story.revisions("web")).isEqualTo("a@1 b@1");
        assertThat(story.view("web").message()).endsWith("No job check of this name is defined any more");
    }
}
