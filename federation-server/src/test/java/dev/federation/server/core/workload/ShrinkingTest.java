package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import org.junit.jupiter.api.Test;

/** When the shares of a divided service may give replicas up, while some of the others do not serve. */
class ShrinkingTest {
    private static final String DIVIDED = placement("replicas: Divided, failover: false, rollout: {maxConcurrent: 2}");

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 16);
    private final ScriptedMember b = story.join("b", 16);

    @Test
    void onlyAvailableReplicasCountAsReplacements() {
        submit(8);
        a.completes("web");

        submit(4);
        assertThat(story.shares("web")).isEqualTo("a=4 b=2");

        b.completes("web");
        assertThat(story.shares("web")).isEqualTo("a=2 b=2");
    }

    @Test
    void aShareThatASilentMemberHasYetToRemoveDelaysNoUpdate() {
        leaveAShareToRemoveInB();

        submit(2);
        assertThat(story.shares("web")).isEqualTo("a=2");
        assertThat(story.revisions("web")).isEqualTo("a@3");
    }

    @Test
    void aShareThatIsBeingRemovedCountsAsNoReplacement() {
        leaveAShareToRemoveInB();

        submit(6);

        assertThat(story.shares("web")).isEqualTo("a=4");
        assertThat(story.revisions("web")).isEqualTo("a@3");
    }

    @Test
    void largerPodsThatFitOnlyWhereAShareIsBeingRemovedShrinkNoOther() {
        submit(8);
        silenceB();
        story.cancel("web", null);
        a.ends("web", Report.Ending.REMOVED);
        story.rerun("web", deployment("web", 8, 1), DIVIDED);

        story.submit("web", deployment("web", 4, 8), DIVIDED);

        assertThat(story.shares("web")).isEqualTo("a=4");
    }

    @Test
    void aShareThatASilentMemberHasYetToRemoveDelaysNoMove() {
        leaveAShareToRemoveInB();
        ScriptedMember c = story.join("c", 16);

        story.submit(
                "web",
                deployment("web", 8, 1),
                placement("replicas: Divided, clusterSelector: {matchLabels: {federation.dev/cluster: c}}"));
        c.completes("web");
        assertThat(story.shares("web")).isEqualTo("a=4 c=4");

        story.submit(
                "web",
                deployment("web", 4, 1),
                placement("replicas: Divided, clusterSelector: {matchLabels: {federation.dev/cluster: c}}"));
        c.completes("web");
        assertThat(story.shares("web")).isEqualTo("c=4");
    }

    @Test
    void aSilentShareThatNeverServedIsTheFirstToShrink() {
        submit(8);
        a.completes("web");
        silenceB();

        submit(4);

        assertThat(story.revisions("web")).isEqualTo("a@2 b@1");
        assertThat(story.shares("web")).isEqualTo("a=4 b=4");
    }

    @Test
    void clustersThatEachNeedTheOthersReplicasAreUpdatedBeforeTheyShrink() {
        story.submit("shop", deployment("api", 8, 1), deployment("web", 8, 1), DIVIDED);
        a.reports("shop", Report.Start.BOUND, RunnableStatus.State.AVAILABLE, RunnableStatus.State.RUNNING);
        b.reports("shop", Report.Start.BOUND, RunnableStatus.State.RUNNING, RunnableStatus.State.AVAILABLE);

        story.submit("shop", deployment("api", 4, 1), deployment("web", 4, 1), DIVIDED);
        assertThat(story.view("shop").replicas()).isGreaterThanOrEqualTo(12);

        for (int round = 0; round < 3; round++) {
            a.completes("shop");
            b.completes("shop");
        }
        assertThat(story.shares("shop")).isEqualTo("a=4 b=4");
        assertThat(story.view("shop").done()).isTrue();
    }

    /** Revision 2 then has 4 of its 8 replicas in a, and waits for the 4 of revision 1 to leave b. */
    private void leaveAShareToRemoveInB() {
        submit(8);
        silenceB();
        story.cancel("web", null);
        a.ends("web", Report.Ending.REMOVED);
        story.rerun("web", deployment("web", 8, 1), DIVIDED);
        a.completes("web");
        assertThat(story.revisions("web")).isEqualTo("a@2");
    }

    private void silenceB() {
        story.silence(b);
        story.pass(Story.STALE_AFTER.plusSeconds(1));
    }

    private void submit(int replicas) {
        story.submit("web", deployment("web", replicas, 1), DIVIDED);
    }
}
