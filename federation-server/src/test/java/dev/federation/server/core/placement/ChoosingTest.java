package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Taint;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChoosingTest {
    private final Story story = new Story();

    private String place(String name, int cpus, String placement) {
        story.submit(name, pod(name, cpus), placement(placement));
        return story.where(name);
    }

    @Test
    void clustersTakeTurns() {
        story.join("a", 64);
        story.join("b", 64);
        story.join("c", 64);

        assertThat(IntStream.range(0, 7).mapToObj(i -> place("p" + i, 1, "")))
                .containsExactly("a", "b", "c", "a", "b", "c", "a");
    }

    @Test
    void alternatingSelectorsStarveNoCluster() {
        for (String name : List.of("a1", "a2", "b1", "b2")) {
            story.register(name, Map.of("team", name.substring(0, 1)), List.of(), false);
            story.connect(name, TestFacts.nodes(64));
        }

        assertThat(IntStream.range(0, 8)
                        .mapToObj(i -> place(
                                "p" + i, 1, "clusterSelector: {matchLabels: {team: " + "ab".charAt(i % 2) + "}}")))
                .containsExactly("a1", "b1", "a2", "b2", "a1", "b1", "a2", "b2");
    }

    @Test
    void theRoundRobinPositionSurvivesARestartAndNothingMoves() {
        story.join("a", 64);
        story.join("b", 64);
        place("before", 1, "");

        story.restart(Duration.ofSeconds(5), false);
        story.connect("b", TestFacts.nodes(64));
        story.connect("a", TestFacts.nodes(64));

        assertThat(place("after", 1, "")).isEqualTo("b");
        assertThat(story.where("before")).isEqualTo("a");
    }

    @Test
    void aPodNeedsOneNodeThatFitsNotAClusterTotal() {
        story.join("many-small", 2, 2, 2, 2, 2, 2, 2, 2, 2, 2);
        story.join("one-large", 8);

        assertThat(place("first", 6, "")).isEqualTo("one-large");
        assertThat(story.submit("second", pod("second", 6)).message())
                .isEqualTo("No cluster fits. many-small: Insufficient cpu (10 nodes); "
                        + "one-large: Insufficient cpu (1 node)");
        assertThat(place("small", 2, ""))
                .as("what fits nowhere holds nothing and blocks nothing")
                .isEqualTo("many-small");
    }

    @Test
    void everyPodOfABundleMustFitAtOnce() {
        story.join("a", 4, 4);

        WorkloadView tooMuch = story.submit("both", job("one", 2, 3), job("two", 1, 2));

        assertThat(tooMuch.reason()).isEqualTo("Unschedulable");
        assertThat(story.cluster("a").used()).containsEntry("cpu", "0");
        assertThat(story.submit("both", job("one", 2, 3), job("two", 2, 1)).phase())
                .isEqualTo(Phase.PLACED);
    }

    @Test
    void eachClusterSaysWhyItIsRuledOut() {
        story.register("never-joined", Map.of("env", "ci"), List.of(), false);
        story.register("cordoned", Map.of("env", "ci"), List.of(), true);
        story.register("tainted", Map.of("env", "ci"), List.of(new Taint("gpu", "a100", "NoSchedule")), false);
        story.register("prod-1", Map.of("env", "prod"), List.of(), false);
        story.register("prod-2", Map.of("env", "prod"), List.of(), false);

        assertThat(story.submit("p", pod("p", 1), placement("clusterSelector: {matchLabels: {env: ci}}"))
                        .message())
                .isEqualTo(
                        "No cluster fits. cordoned: Cluster is cordoned; never-joined: Cluster is Pending, not Ready; "
                                + "tainted: Untolerated cluster taint gpu=a100:NoSchedule; "
                                + "prod-1, prod-2: Labels do not match the cluster selector env=ci");
    }

    @Test
    void aToleratedClusterTaintIsNoObstacle() {
        story.register("a", Map.of(), List.of(new Taint("gpu", "a100", "NoSchedule")), false);
        story.connect("a", TestFacts.nodes(8));

        assertThat(place("p", 1, "tolerations: [{key: gpu, operator: Exists}]")).isEqualTo("a");
    }

    @Test
    void everyClusterCarriesItsNameAsALabel() {
        story.join("a", 8);
        story.join("b", 8);

        assertThat(place("p", 1, "clusterSelector: {matchLabels: {federation.dev/cluster: b}}"))
                .isEqualTo("b");
    }

    @Test
    void theOwnersLimitsRuleAClusterOut() {
        story.join("a", 8);

        assertThat(story.submit("kube-system/p", pod("p", 1)).message())
                .contains("does not allow namespace kube-system");
        assertThat(story.submit("secret", "{apiVersion: v1, kind: Secret, metadata: {name: s}}")
                        .message())
                .contains("does not allow the kind Secret");
    }

    @Test
    void anIdenticalCompanionIsSharedAndAnyOtherNameIsAConflict() {
        story.join("a", 64);
        story.submit("first", pod("one", 1), configMap("settings", "x"));

        assertThat(story.submit("same", pod("two", 1), configMap("settings", "x"))
                        .phase())
                .isEqualTo(Phase.PLACED);
        assertThat(story.submit("differs", pod("three", 1), configMap("settings", "y"))
                        .message())
                .contains("workload first has a different ConfigMap settings");
        assertThat(story.submit("twin", pod("one", 1)).message())
                .contains("Pod one is there already, as part of workload first");
    }
}
