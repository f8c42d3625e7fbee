package dev.federation.server.core.placement;

import static dev.federation.server.core.story.HandMadeSpecs.asOneObject;
import static dev.federation.server.core.story.HandMadeSpecs.submit;
import static dev.federation.server.support.Stored.node;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** One object with two pod sets. */
class SeveralPodSetsTest {
    /** One pod of 3 cpu, and two of 2 cpu. */
    private static final WorkloadSpec TRAINING = asOneObject(job("leader", 1, 3), job("workers", 2, 2));

    private final Story story = new Story();

    @Test
    void itFitsOnlyWhereBothDo() {
        story.join("a", 6);
        submit(story, "train", TRAINING);
        assertThat(story.where("train")).isEqualTo("-");
        assertThat(story.view("train").message()).contains("pod 2 of 2 of Job train (workers)");

        story.join("b", 3, 4);
        assertThat(story.shares("train")).isEqualTo("b=3");
    }

    @Test
    void itHoldsRoomForBothUntilItEnds() {
        ScriptedMember a = story.join("a", 8);
        submit(story, "train", TRAINING);
        a.reports("train", Report.Start.WAITING, State.PENDING);
        story.submit("two", job("two", 1, 2));
        story.submit("one", job("one", 1, 1));
        assertThat(story.where("two")).isEqualTo("-");
        assertThat(story.where("one")).isEqualTo("a");

        a.reports("train", Report.Start.BOUND, State.SUCCEEDED);
        story.submit("five", job("five", 1, 5));
        assertThat(story.where("two")).isEqualTo("a");
        assertThat(story.where("five")).isEqualTo("a");
    }

    @Test
    void aBoundPodTakesOverTheRoomOfItsOwnPodSet() {
        ScriptedMember a = story.join("a");
        a.add(TestFacts.node("n", 8));
        submit(story, "train", TRAINING);
        a.add(a.podOf("train", 0, "n"));

        story.submit("two", job("two", 1, 2));
        story.submit("one", job("one", 1, 1));
        assertThat(story.where("two")).isEqualTo("-");
        assertThat(story.where("one")).isEqualTo("a");
    }

    @Test
    void bothCountForQuota() {
        ScriptedMember a = story.join("a", 32);
        story.agree("ci", "cpu=6", 1);
        submit(story, "train", TRAINING);
        assertThat(story.view("train").message()).contains("it needs 7 cpu");

        story.agree("ci", "cpu=7", 1);
        assertThat(story.where("train")).isEqualTo("a");
        assertThat(usedCpus()).isEqualTo(7);
        a.reports("train", Report.Start.BOUND, State.FAILED);
        assertThat(usedCpus()).isZero();
    }

    @Test
    void itIsOrderedOnceRunsOnceAndEndsWithItsOneStatus() {
        ScriptedMember a = story.join("a", 8);
        submit(story, "train", TRAINING);
        assertThat(a.delegation("train").objects()).hasSize(1);
        assertThat(story.state("train").revision().runs()).hasSize(1);

        a.reports("train", Report.Start.BOUND, State.RUNNING);
        assertThat(attempt().observed().runnables()).hasSize(1);
        story.restart(Duration.ZERO, false);
        a = story.connect("a", TestFacts.nodes(8));
        assertThat(a.delegation("train").created()).containsExactly(TRAINING.digest());

        a.reports("train", Report.Start.BOUND, State.SUCCEEDED);
        assertThat(story.phase("train")).isEqualTo(Phase.SUCCEEDED);
        assertThat(story.state("train").lastAttempt()).isEqualTo(1);
    }

    @Test
    void anUpdateIsCreditedTheRoomAndQuotaOfBoth() {
        ScriptedMember a = story.join("a", 8);
        story.agree("ci", "cpu=8", 1);
        submit(story, "train", asOneObject(deployment("leader", 1, 3), deployment("workers", 2, 2)));
        a.reports("train", Report.Start.BOUND, State.AVAILABLE);

        submit(story, "train", asOneObject(deployment("leader", 1, 4), deployment("workers", 2, 2)));
        assertThat(story.revisions("train")).isEqualTo("a@2");
        assertThat(usedCpus()).isEqualTo(8);
    }

    @Test
    void aDroppedObjectKeepsTheChargesOfBoth() {
        ScriptedMember a = story.join("a", 32);
        story.agree("ci", "cpu=8", 1);
        submit(story, "train", asOneObject(deployment("leader", 1, 3), deployment("workers", 2, 2)));
        a.reports("train", Report.Start.BOUND, State.AVAILABLE);

        story.submit("train", deployment("web", 1, 1));
        assertThat(story.revisions("train")).isEqualTo("a@2");
        assertThat(usedCpus()).isEqualTo(8);
    }

    @Test
    void eachHasItsOwnPinsAndPreferredNodes() {
        story.join("a").add(node("small", 3, "region: eu"), node("large", 4, "region: eu"));
        submit(
                story,
                "train",
                asOneObject(
                        job("leader", 1, 3), job("workers", 2, 2), placement("serviceAffinity: {labels: [region]}")));

        assertThat(attempt().order().fitting().pinned())
                .containsOnlyKeys("Job.batch/train#leader", "Job.batch/train#workers");
        assertThat(attempt().order().preferredNodes())
                .containsOnlyKeys("Job.batch/train#leader", "Job.batch/train#workers");
    }

    private Attempt attempt() {
        return story.state("train").staying().get(0);
    }

    private long usedCpus() {
        return story.used("ci").get("cpu") / 1000;
    }
}
