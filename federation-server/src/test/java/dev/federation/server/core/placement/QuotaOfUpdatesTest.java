package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.cronJob;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.PodFact;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an update is credited, and what earlier revisions still cost. */
class QuotaOfUpdatesTest extends UnderQuota {
    @Test
    void oneUpdateAfterAnotherDoesNotPileUpPodsThatAreSlowToEnd() {
        story.submit("web", deployment("web", 1, 4));
        PodFact first = a.podOf("web", 0, node());
        a.add(first);
        a.completes("web");
        story.submit("web", withImage(deployment("web", 1, 4), "v2"));
        a.add(terminating(first), a.podOf("web", 1, node()));
        a.completes("web");
        assertThat(usedCpus()).isEqualTo(8);

        assertThat(story.submit("web", withImage(deployment("web", 1, 4), "v3")).message())
                .contains("the update waits for terminating pods");

        a.remove(first);
        assertThat(story.revisions("web")).isEqualTo("a@3");
    }

    @Test
    void aSurgeAboveTheDefaultNeedsQuota() {
        String surging =
                deployment("web", 4, 1).replace("selector:", "strategy: {rollingUpdate: {maxSurge: 100%}}, selector:");
        story.submit("web", surging);
        a.completes("web");

        assertThat(story.submit("web", withImage(surging, "v2")).message()).contains("it needs 3 cpu", "maxSurge");

        story.submit("web", withImage(deployment("web", 4, 1), "v2"));
        assertThat(story.revisions("web")).isEqualTo("a@3");
    }

    @Test
    void aDroppedCronJobCountsUntilItIsRemoved() {
        story.submit("app", deployment("web", 1, 1), cronJob("nightly", 3));
        a.completes("app");

        story.submit("app", withImage(deployment("web", 1, 1), "v2"));
        story.restart(Duration.ZERO, false);
        ScriptedMember back = story.connect("a", TestFacts.nodes(32));
        assertThat(usedCpus()).isEqualTo(4);

        back.completes("app");
        assertThat(usedCpus()).isEqualTo(1);
    }

    @Test
    void replicasThatAnUpdateAddsCountAtTheEarlierTemplateUntilItIsComplete() {
        story.submit("web", deployment("web", 1, 4));
        a.completes("web");
        assertThat(story.submit("web", deployment("web", 4, 1)).message())
                .contains("it needs 12 cpu", "earlier template");

        story.submit("web", deployment("web", 1, 1));
        assertThat(story.submit("web", deployment("web", 4, 1)).reason()).isEqualTo("OverQuota");

        story.submit("web", deployment("web", 1, 1));
        a.completes("web");
        story.submit("web", deployment("web", 4, 1));
        assertThat(story.shares("web")).isEqualTo("a=4");
        assertThat(usedCpus()).isEqualTo(4);
    }

    @Test
    void anAutoscalerThatAnUpdateDropsCountsUntilItIsRemoved() {
        story.submit("web", deployment("web", 1, 1), autoscaler("web", 4));
        a.completes("web");

        assertThat(story.submit("web", deployment("web", 1, 4)).message()).contains("it needs 12 cpu");

        story.submit("web", deployment("web", 1, 1));
        assertThat(usedCpus()).isEqualTo(4);
        a.completes("web");
        assertThat(usedCpus()).isEqualTo(1);
    }

    @Test
    void goingBackAfterACancelNeedsQuotaLikeAnyUpdate() {
        story.submit("web", deployment("web", 4, 1));
        a.completes("web");
        story.join("b", 32);
        story.submit("web", deployment("web", 1, 1), placement("replicas: Duplicated, rollout: {maxConcurrent: 2}"));
        a.completes("web");
        assertThat(story.submit("build", job("build", 1, 2)).phase()).isEqualTo(Phase.PLACED);

        story.cancel("web", null);

        assertThat(usedCpus()).isLessThanOrEqualTo(4);
    }

    @Test
    void aJobThatTakesThePlaceOfAServiceIsCreditedIt() {
        story.submit("app", deployment("web", 3, 1));
        a.completes("app");

        assertThat(story.submit("app", job("build", 3, 1)).reason()).isNotEqualTo("OverQuota");
    }

    @Test
    void aRollbackIsCreditedTheStuckPodThatItRemoves() {
        story.submit("web", deployment("web", 4, 1));
        a.completes("web");
        story.submit("web", withImage(deployment("web", 3, 1), "broken"));
        IntStream.range(0, 4).forEach(i -> a.add(a.podOf("web", i, node())));

        story.submit("web", deployment("web", 4, 1));

        assertThat(story.revisions("web")).isEqualTo("a@3");
    }

    @Test
    void theSurgeOfAStuckRolloutDoesNotPayForMoreReplicas() {
        story.submit("web", deployment("web", 4, 1));
        a.completes("web");
        story.submit("web", withImage(deployment("web", 4, 1), "broken"));
        IntStream.range(0, 5).forEach(i -> a.add(a.podOf("web", i, node())));

        assertThat(story.submit("web", deployment("web", 5, 1)).reason()).isEqualTo("OverQuota");
        assertThat(story.revisions("web")).isEqualTo("a@2");

        story.submit("web", deployment("web", 4, 1));
        assertThat(story.revisions("web")).isEqualTo("a@4");
    }

    @Test
    void theWrittenCountAppliesAgainWhenTheAutoscalerIsDropped() {
        story.submit("web", deployment("web", 1, 1), autoscaler("web", 4));
        Report.Progress progress = a.progress("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE);
        RunnableStatus one = progress.runnables().get(0);
        a.report(new Report.Progress(
                progress.attempt(),
                1,
                true,
                Report.Start.BOUND,
                null,
                List.of(new RunnableStatus(
                        one.ref(), one.digest(), one.state(), 3, 3, null, null, null, List.of(), true))));

        story.submit("web", deployment("web", 1, 1));

        assertThat(story.state("web")
                        .staying()
                        .get(0)
                        .order()
                        .fitting()
                        .overrides()
                        .replicas())
                .isEmpty();
    }
}
