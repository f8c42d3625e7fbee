package dev.federation.server.core.placement;

import static dev.federation.server.support.LargeBundles.APART;
import static dev.federation.server.support.LargeBundles.DIVIDED;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.PodFact;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.LargeBundles;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What small work costs beside another namespace's large bundles that wait. */
class NoisyNeighbourTest {
    private final Story story = new Story();
    private final ScriptedMember cloud = story.join("cloud", 8, 8);

    NoisyNeighbourTest() {
        story.register("cloud", 1, LargeBundles.pool(4990));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Divided", "Together", "Duplicated"})
    void aSmallPodOfAnotherNamespaceComesBindsAndGoesWithoutARefit(String spread) {
        for (int i = 0; i < 4; i++) {
            String name = "web-" + i;
            story.submit("noisy/" + name, apart(name, 5000), Yaml.placement("replicas: " + spread));
            assertThat(story.where("noisy/" + name)).isEqualTo("-");
        }
        int decisions = decisions();

        for (int i = 0; i < 3; i++) {
            runShortJob("short-" + i);
        }

        assertThat(decisions() - decisions).isEqualTo(3);
    }

    @Test
    void aSmallPodCausesNoRefitOfAJobOfAHundredThousandPods() {
        story.submit("noisy/wide", job("wide", 100_000, 1));
        int decisions = decisions();

        runShortJob("short");

        assertThat(decisions() - decisions).isEqualTo(1);
        assertThat(story.view("noisy/wide").message()).contains("Even with the nodes that it can add");
    }

    @Test
    void aPodThatWasThereBeforeStillMakesRoomWhenItGoes() {
        PodFact old = TestFacts.foreignPod("old", "n0", 8);
        cloud.add(old);
        story.submit("noisy/web", apart("web", 4992), DIVIDED);
        assertThat(story.view("noisy/web").message()).startsWith("No room for 1 of the 4992 replicas");
        runShortJob("short");

        cloud.remove(old);

        assertThat(story.shares("noisy/web")).isEqualTo("cloud=4992");
    }

    @Test
    void aHoldThatEndsAndANodeThatComesMakeRoom() {
        story.submit("first", job("first", 1, 8));
        story.submit("noisy/web", apart("web", 4993), DIVIDED);
        assertThat(story.view("noisy/web").message()).startsWith("No room for 2 of");

        story.delete("first", true);
        assertThat(story.view("noisy/web").message()).startsWith("No room for 1 of");

        cloud.add(TestFacts.node("n2", 8));
        assertThat(story.shares("noisy/web")).isEqualTo("cloud=4993");
    }

    @Test
    void aPodInAnotherNamespaceWakesALargeBundleWhoseAffinitySelectsIt() {
        String seeking = """
                affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
                  {topologyKey: kubernetes.io/hostname, namespaces: [other], labelSelector: {}}]}}""";
        story.submit("noisy/web", Yaml.withSpec(deployment("web", 100, 0), seeking));
        assertThat(story.where("noisy/web")).isEqualTo("-");

        cloud.add(TestFacts.foreignPod("cache", "n1", 1));

        assertThat(story.where("noisy/web")).isEqualTo("cloud");
    }

    private static String apart(String name, int replicas) {
        return Yaml.withSpec(deployment(name, replicas, 1), APART.replace("APP", name));
    }

    private int decisions() {
        return story.occurred(MetricEvent.Decided.class).size();
    }

    private void runShortJob(String name) {
        story.submit(name, job(name, 1, 1));
        PodFact pod = cloud.podOf(name, 0, "n1");
        cloud.add(pod);
        cloud.add(new PodFact(pod.id(), pod.node(), pod.shape(), 0, pod.owner(), true));
        cloud.delta(List.of(), List.of(pod.key()));
        cloud.completes(name);
        story.delete(name, true);
    }
}
