package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HonestPhasesTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    @Test
    void whatHasRunIsNeverPlacedAgain() {
        story.submit("j", job("j", 1, 1));
        story.submit("web", deployment("web", 1, 1));
        for (String name : List.of("j", "web")) {
            a.reports(name, BOUND, State.RUNNING);
            a.reports(name, BOUND, State.PENDING);
            assertThat(story.phase(name)).isEqualTo(Phase.RUNNING);
        }
    }

    @Test
    void aFinishedJobIsNoUnreadyReplica() {
        story.submit("app", deployment("web", 2, 1), job("migrate", 1, 1));
        a.completes("app");

        assertThat(story.view("app"))
                .extracting(WorkloadView::replicas, WorkloadView::readyReplicas)
                .containsExactly(2, 2);
    }

    @Test
    void aDeletionSaysWhatItWaitsFor() {
        story.submit("web", deployment("web", 1, 1));
        story.delete("web", false);
        a.report(new Report.Removing(a.delegation("web").attempt(), "Pod web-1 has the finalizer example.com/hold"));

        assertThat(story.view("web").message()).endsWith("are gone: Pod web-1 has the finalizer example.com/hold");
    }

    @Test
    void aDuplicateWhoseClusterLosesItsLabelSaysSoAndGoesWhenTheBundleIsSentAgain() {
        ScriptedMember b = story.join("b", 4);
        Stream.of("a", "b").forEach(name -> story.register(name, Map.of("env", "prod"), List.of(), false));
        String[] bundle = {
            deployment("web", 1, 1), placement("replicas: Duplicated, clusterSelector: {matchLabels: {env: prod}}")
        };
        story.submit("web", bundle);
        a.completes("web");
        b.completes("web");

        story.register("b", Map.of(), List.of(), false);
        assertThat(story.view("web").reason()).isEqualTo("ClusterDeselected");
        assertThat(story.view("web").message()).contains("no longer matches b");
        assertThat(b.received(ServerMessage.Remove.class)).isEmpty();

        story.submit("web", bundle);
        a.completes("web");
        assertThat(b.received(ServerMessage.Remove.class)).hasSize(1);
        b.ends("web", Report.Ending.REMOVED);
        assertThat(story.submit("web", bundle))
                .extracting(WorkloadView::revision, WorkloadView::reason)
                .containsExactly(2, null);
    }
}
