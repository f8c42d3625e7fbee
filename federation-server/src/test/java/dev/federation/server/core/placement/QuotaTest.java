package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuotaTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 16);
    private final ScriptedMember b = story.join("b", 16);

    @Test
    void aQuotaCountsAcrossTheFleetNamesTheResourceAndFreesWithTheWork() {
        story.agree("ci", "cpu=4,nvidia.com/gpu=1", 1);
        story.submit("one", job("one", 1, 2));
        story.submit("two", job("two", 1, 2));

        assertThat(story.submit("three", job("three", 1, 1)))
                .returns(Phase.PENDING, WorkloadView::phase)
                .returns("OverQuota", WorkloadView::reason)
                .returns(
                        "Over the quota of namespace ci: it needs 1 cpu, but the quota of 4 has less than that left",
                        WorkloadView::message);
        assertThat(story.submit("other/one", job("one", 1, 2)).phase()).isEqualTo(Phase.PLACED);
        b.completes("two");
        assertThat(story.phase("three")).isEqualTo(Phase.PLACED);
        assertThat(story.used("ci").get("cpu")).isEqualTo(3000);
    }

    @Test
    void aQuotaSurvivesARestartAndARaiseReleasesWhatWaits() {
        story.agree("ci", "nvidia.com/gpu=1", 1);
        story.submit("train", Yaml.withGpus(job("train", 1, 1), 2));
        story.restart(Duration.ZERO, false);
        story.connect("a", List.of(TestFacts.gpuNode("gpu", 8)));
        assertThat(story.view("train").message()).endsWith("it needs 2 nvidia.com/gpu, more than the whole 1");

        story.agree("ci", "nvidia.com/gpu=2", 1);

        assertThat(story.where("train")).isEqualTo("a");
    }

    @Test
    void anUpdateIsCreditedWhatItReplaces() {
        story.agree("ci", "cpu=4", 1);
        story.submit("web", deployment("web", 4, 1));
        a.completes("web");

        story.submit("web", deployment("web", 2, 2));
        assertThat(story.revisions("web")).isEqualTo("a@2");
        a.completes("web");
        assertThat(story.submit("web", deployment("web", 3, 2)))
                .returns(Phase.RUNNING, WorkloadView::phase)
                .returns("OverQuota", WorkloadView::reason);
    }

    @Test
    void everyDuplicateCountsButOnlyOneCandidate() {
        story.agree("ci", "cpu=3", 1);

        assertThat(story.submit("web", deployment("web", 1, 2), placement("replicas: Duplicated"))
                        .reason())
                .isEqualTo("OverQuota");
        assertThat(story.submit("race", job("race", 1, 2), placement("candidates: 2"))
                        .phase())
                .isEqualTo(Phase.RESERVING);
        assertThat(story.used("ci").get("cpu")).isEqualTo(2000);
    }

    @Test
    void giveUpAfterEndsTheWaitWithItsReason() {
        story.agree("ci", "cpu=1", 1);
        story.submit("big", job("big", 1, 2), placement("giveUpAfter: 10s"));

        story.pass(Duration.ofSeconds(10));

        assertThat(story.view("big"))
                .returns(Phase.FAILED, WorkloadView::phase)
                .returns("OverQuota", WorkloadView::reason);
    }

    @Test
    void aRevisionWithinTheQuotaDoesNotWaitForAnEarlierOneThatExceedsIt() {
        story.submit("web", deployment("web", 1, 4), placement("replicas: Duplicated"));
        story.register("c", 1);
        story.agree("ci", "cpu=9", 1);
        story.connect("c", TestFacts.nodes(16));
        story.drain("a");
        story.drain("b");

        story.submit("web", deployment("web", 1, 1));

        assertThat(story.revisions("web")).isEqualTo("a@1 b@1 c@2");
    }

    @Test
    void theQuotaIsNamedEvenIfTheEarlierRevisionLacksRoom() {
        story.submit(
                "web",
                deployment("web", 4, 1),
                placement("clusterSelector: {matchLabels: {federation.dev/cluster: a}}"));
        story.agree("ci", "cpu=4", 1);
        story.drain("a");

        assertThat(story.submit("web", deployment("web", 4, 1)).message())
                .startsWith("Over the quota of namespace ci: it needs 4 cpu")
                .contains("Revision 1 cannot stand in for it", "b: Labels do not match");
    }
}
