package dev.federation.server.core.placement;

import static dev.federation.server.core.story.HandMadeSpecs.acrossNamespaces;
import static dev.federation.server.core.story.HandMadeSpecs.submit;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import org.junit.jupiter.api.Test;

/** Objects outside their workload's namespace. */
class OtherNamespacesTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);

    @Test
    void twoJobsOfOneNameInOneWorkloadEachHaveTheirRoomRunAndStatus() {
        submit(story, "both", acrossNamespaces(job("j", 1, 4), job("j.shop", 1, 4)));
        story.submit("next", job("next", 1, 4));
        assertThat(story.where("next")).isEqualTo("-");

        a.reports("both", Report.Start.BOUND, State.SUCCEEDED, State.RUNNING);
        assertThat(story.phase("both")).isEqualTo(Phase.RUNNING);
        assertThat(story.where("next")).isEqualTo("a");
        a.completes("both");
        assertThat(story.phase("both")).isEqualTo(Phase.SUCCEEDED);
    }

    @Test
    void workloadsMayUseOneNameInDifferentNamespaces() {
        story.submit("first", job("j", 1, 1));
        submit(story, "second", acrossNamespaces(job("j.shop", 1, 1)));

        assertThat(story.where("second")).isEqualTo("a");
    }

    @Test
    void workloadsThatNameOneObjectOfAThirdNamespaceClashEvenIfTheyShareAName() {
        submit(story, "red/w", acrossNamespaces(job("j.shop", 1, 1)));
        submit(story, "blue/w", acrossNamespaces(job("j.shop", 1, 1)));
        assertThat(story.view("blue/w").message())
                .contains("Conflict: Job shop/j is there already, as part of workload red/w");

        story.delete("red/w", false);
        a.ends("red/w", Report.Ending.REMOVED);
        assertThat(story.where("blue/w")).isEqualTo("a");
    }

    @Test
    void aWorkloadClashesWithOneThatLivesInTheOtherNamespace() {
        story.submit("shop/own", configMap("c", "x"));
        submit(story, "visitor", acrossNamespaces(configMap("c.shop", "y")));

        assertThat(story.view("visitor").message())
                .contains("Conflict: workload shop/own has a different ConfigMap shop/c there");
    }
}
