package dev.federation.server.core.placement;

import static dev.federation.server.support.Stored.node;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withSpec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import dev.federation.api.label.Selectors;
import dev.federation.api.model.projection.FactSource;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.Stored;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServiceAffinityTest {
    private static final String SERVICE =
            "{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {selector: {svc: shop}}}\n";
    private static final String BY_REGION = placement("serviceAffinity: {labels: [region]}");
    private static final Fact STORED_SERVICE =
            Stored.inCi(FactSource.SERVICES, "shop", "spec: {selector: {svc: shop}}");

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a");
    private final ScriptedMember b = story.join("b");

    @BeforeEach
    void addNodes() {
        a.add(node("a-eu", 2, "region: eu"), node("a-us", 8, "region: us"));
        b.add(node("b-us", 8, "region: us"), node("b-eu", 8, "region: eu"));
    }

    private static String member(String name, int replicas) {
        return deployment(name, replicas, 1)
                .replace("template: {metadata: {labels: {", "template: {metadata: {labels: {svc: shop, ");
    }

    /** Its cluster, and what its pods are told to require of their nodes. */
    private String placeOf(String name) {
        if (story.where(name).equals("-")) {
            return "-";
        }
        List<Requirement> required = (story.where(name).equals("a") ? a : b)
                .delegation(name).objects().stream()
                        .flatMap(item -> item.requiredNodeLabels().stream())
                        .distinct()
                        .toList();
        return (story.where(name) + " " + Selectors.format(new LabelSelector(required))).strip();
    }

    private String place(String name, String... documents) {
        story.submit(name, documents);
        return placeOf(name);
    }

    @Test
    void simultaneousSubmissionsFollowTheFirstThoughOnlyItBringsTheService() {
        story.turn(plane -> {
            story.offer(Story.key("d0"), false, member("d0", 1), SERVICE, BY_REGION);
            IntStream.range(1, 6).forEach(i -> story.offer(Story.key("d" + i), false, member("d" + i, 1), BY_REGION));
        });

        assertThat(IntStream.range(0, 6).mapToObj(i -> placeOf("d" + i)))
                .containsExactly(
                        "a region=eu", "b region=eu", "a region=eu", "b region=eu", "b region=eu", "b region=eu");
    }

    @Test
    void theOldestPeerDecides() {
        a.add(
                STORED_SERVICE,
                Stored.pod("young", "a-eu", "svc: shop", 2021),
                Stored.pod("stranger", "a-eu", "svc: other", 2001));
        b.add(Stored.pod("old", "b-us", "svc: shop", 2020));

        assertThat(place("web", member("web", 1), BY_REGION)).isEqualTo("a region=us");
    }

    @Test
    void thePodsOwnNodeSelectorWins() {
        b.add(STORED_SERVICE, Stored.pod("old", "b-us", "svc: shop", 2020));

        assertThat(place("web", withSpec(member("web", 3), "nodeSelector: {region: eu}"), BY_REGION))
                .isEqualTo("b");
    }

    @Test
    void withNoPeerThePlaceMustHoldAllThePods() {
        assertThat(place("web", member("web", 3), SERVICE, BY_REGION)).isEqualTo("a region=us");
        assertThat(story.submit("huge", member("huge", 9), BY_REGION).message())
                .contains("Node is not where the Service's pods are: region=us");
    }

    @Test
    void aLabelThatThePeersPlaceLacksStaysFree() {
        b.add(STORED_SERVICE, node("plain", 1, ""), Stored.pod("old", "plain", "svc: shop", 2020));

        assertThat(place("web", member("web", 9), BY_REGION)).isEqualTo("a");
    }

    @Test
    void aClusterLabelKeepsToTheClusterAndWritesNothingIntoThePods() {
        String byCluster = placement("serviceAffinity: {labels: [federation.dev/cluster]}");

        assertThat(List.of(
                        place("one", member("one", 1), SERVICE, byCluster), place("two", member("two", 1), byCluster)))
                .containsExactly("a", "a");
    }

    @Test
    void aNodesLabelOverridesItsClusters() {
        story.register("a", Map.of("region", "ap"), List.of(), false);
        a.add(STORED_SERVICE, node("plain", 1, ""), Stored.pod("old", "plain", "svc: shop", 2020));

        assertThat(place("web", member("web", 1), BY_REGION)).isEqualTo("a region notin (eu,us)");
    }

    @Test
    void podsOnALostClusterAreNoPeers() {
        a.add(node("a-ap", 1, "region: ap"), Stored.pod("old", "a-ap", "svc: shop", 2020));
        a.disconnect();
        assertThat(place("web", member("web", 1), SERVICE, BY_REGION)).isEqualTo("-");

        story.pass(Story.LOST_AFTER);

        assertThat(placeOf("web")).isEqualTo("b region=us");
    }

    @Test
    void anUpdateKeepsItsPlaceAndItsPinSurvivesARestart() {
        assertThat(place("web", member("web", 3), SERVICE, BY_REGION)).isEqualTo("a region=us");

        assertThat(place("web", member("web", 1), SERVICE, BY_REGION)).isEqualTo("a region=us");

        story.restart(Duration.ZERO, false);
        assertThat(story.connect("a", List.of())
                        .delegation("web")
                        .objects()
                        .get(1)
                        .requiredNodeLabels())
                .containsExactly(Requirement.equal("region", "us"));
    }
}
