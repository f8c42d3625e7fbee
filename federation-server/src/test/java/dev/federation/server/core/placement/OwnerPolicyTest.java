package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withSpec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.OwnerPolicy;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.rest.Phase;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.support.TestFacts;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OwnerPolicyTest {
    private static final OwnerPolicy LAX =
            new OwnerPolicy(PodSecurityLevel.PRIVILEGED, true, true, List.of(), List.of());

    private final Story story = new Story();

    @Test
    void aClusterThatAllowsThePodIsChosen() {
        join("a-strict", OwnerPolicy.DEFAULT);
        join("b-lax", LAX);

        story.submit("one", onHost(job("one", 1, 1)));
        story.submit("two", onHost(job("two", 1, 1)));

        assertThat(story.where("one")).contains("b-lax");
        assertThat(story.where("two")).contains("b-lax");
    }

    @Test
    void workThatIsNotAllowedHoldsUpNoneOfTheSameSizeAndStartsOnceItIsAllowed() {
        ScriptedMember east = join("east", OwnerPolicy.DEFAULT);

        story.submit("host", onHost(job("host", 1, 1)));
        story.submit("plain", job("plain", 1, 1));

        assertThat(story.view("host").message()).contains("host namespaces", "federation.pod-security");
        assertThat(story.where("plain")).contains("east");

        east.add(new NamespaceFact("ci", Map.of(PodSecurityLevel.ENFORCE_LABEL, "privileged"), false, false));

        assertThat(story.where("host")).contains("east");
    }

    @Test
    void aDividedBundleGetsNoShareWhereItIsNotAllowed() {
        join("east", OwnerPolicy.DEFAULT);
        join("west", LAX);

        story.submit("web", onHost(deployment("web", 4, 1)), placement("replicas: Divided"));

        assertThat(story.shares("web")).contains("west", "4").doesNotContain("east");
    }

    @Test
    void aDividedBundleThatIsScaledToZeroLeavesAClusterThatDoesNotAllowIt() {
        ScriptedMember east = join("east", OwnerPolicy.DEFAULT);
        ScriptedMember west = join("west", LAX);
        story.submit("web", deployment("web", 4, 1), placement("replicas: Divided"));
        east.completes("web");
        west.completes("web");

        story.submit("web", onHost(deployment("web", 0, 1)), placement("replicas: Divided"));
        west.completes("web");

        assertThat(story.state("web").staying()).extracting(Attempt::cluster).containsExactly("west");
    }

    @Test
    void aDividedBundleWithoutReplicasWaitsForAClusterThatAllowsIt() {
        join("east", OwnerPolicy.DEFAULT);

        story.submit("web", onHost(deployment("web", 0, 1)), placement("replicas: Divided"));
        assertThat(story.view("web").message()).contains("host namespaces");

        join("west", LAX);
        assertThat(story.where("web")).contains("west");
    }

    @Test
    void aStricterPolicyMovesNothingThatIsPlaced() {
        ScriptedMember east = join("east", LAX);
        story.submit("web", onHost(deployment("web", 4, 1)), placement("replicas: Divided"));
        String before = story.shares("web");

        east.add(member(OwnerPolicy.DEFAULT));
        join("west", LAX);

        assertThat(story.shares("web")).isEqualTo(before);
        assertThat(story.phase("web")).isNotEqualTo(Phase.PENDING);
    }

    private ScriptedMember join(String name, OwnerPolicy policy) {
        ScriptedMember cluster = story.join(name, 8);
        cluster.add(member(policy));
        return cluster;
    }

    private static MemberFact member(OwnerPolicy policy) {
        MemberFact usual = TestFacts.MEMBER;
        return new MemberFact(
                usual.kubernetesVersion(),
                usual.allowedNamespaces(),
                usual.deniedNamespaces(),
                usual.allowedKinds(),
                usual.servedTypes(),
                policy);
    }

    private static String onHost(String runnable) {
        return withSpec(runnable, "hostPID: true");
    }
}
