package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RenamingDividedTest {
    private static final String DIVIDED = placement("replicas: Divided");

    private final Story story = new Story();

    @Test
    void aRenamedDeploymentKeepsTheSharesOfTheOneThatItReplaces() {
        ScriptedMember a = story.join("a", 16);
        story.submit("web", deployment("web", 6, 1), DIVIDED);
        a.completes("web");
        story.join("b", 16);

        story.submit("web", deployment("web-v2", 6, 1), DIVIDED);

        assertThat(story.shares("web")).isEqualTo("a=6");
        assertThat(story.revisions("web")).isEqualTo("a@2");
    }

    @Test
    void whatDoesNotFitBesideTheOldPodsIsAvailableElsewhereBeforeTheyGo() {
        ScriptedMember a = story.join("a", 8);
        story.submit("web", deployment("web", 6, 1), DIVIDED);
        a.completes("web");
        a.add(IntStream.range(0, 6).mapToObj(i -> a.podOf("web", i, "n0")).toArray(Fact[]::new));
        ScriptedMember b = story.join("b", 16);

        story.submit("web", deployment("web-v2", 6, 1), DIVIDED);
        assertThat(story.revisions("web")).isEqualTo("a@1 b@2");
        assertThat(story.shares("web")).isEqualTo("a=6 b=4");

        b.completes("web");
        assertThat(story.revisions("web")).isEqualTo("a@2 b@2");
        assertThat(story.shares("web")).isEqualTo("a=2 b=4");
    }

    @Test
    void aHaltEndsOnceTheRenamedDeploymentIsAvailableEverywhere() {
        ScriptedMember a = story.join("a", 16);
        story.submit("web", deployment("web", 2, 1), DIVIDED);
        a.completes("web");
        story.submit("web", deployment("web-v2", 2, 1), DIVIDED);
        story.pass(Duration.ofMinutes(11));
        assertThat(story.view("web").reason()).isEqualTo("ProgressDeadlineExceeded");

        a.completes("web");

        assertThat(story.view("web")).returns(null, WorkloadView::reason).returns(true, WorkloadView::done);
    }
}
