package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.cronJob;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withSpec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.LimitRangeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No way of making pods gets around a quota. */
class QuotaLoopholesTest extends UnderQuota {
    private static final Fact LIMIT_RANGE =
            new LimitRangeFact("ci/defaults", Resources.NONE, TestFacts.resources("cpu=1"), List.of(), List.of());

    @Test
    void aCronJobCountsWithThePodsOfARunEvenBetweenRuns() {
        assertThat(story.submit("big", cronJob("big", 2).replace("{template:", "{parallelism: 3, template:"))
                        .message())
                .endsWith("it needs 6 cpu, more than the whole 4");

        story.submit("nightly", cronJob("nightly", 3));
        a.completes("nightly");

        assertThat(usedCpus()).isEqualTo(3);
        assertThat(story.submit("build", job("build", 1, 2)).reason()).isEqualTo("OverQuota");
    }

    @Test
    void aCronJobIsToldNotToOverlapItsRunsOnlyWhereAQuotaLimitsItsPods() {
        story.agree("gpu", "nvidia.com/gpu=1", 1);
        story.submit("nightly", cronJob("nightly", 1));
        story.submit("gpu/report", cronJob("report", 1));
        story.submit("free/report", cronJob("report", 1));

        assertThat(Stream.of("nightly", "gpu/report", "free/report")
                        .map(name -> a.delegation(name)
                                .objects()
                                .get(0)
                                .document()
                                .at("/spec/concurrencyPolicy")
                                .asString("")))
                .containsExactly("Forbid", "", "");
    }

    @Test
    void aCronJobThatIsThereAlreadyFollowsAQuotaThatIsSetAndLifted() {
        story.submit("late/report", cronJob("report", 1));
        a.completes("late/report");
        Delegation.Item written = a.delegation("late/report").objects().get(0);

        story.agree("late", "cpu=1", 1);
        Delegation.Item limited = a.delegation("late/report").objects().get(0);
        assertThat(limited.document().at("/spec/concurrencyPolicy").asString(""))
                .isEqualTo("Forbid");
        assertThat(limited.digest()).isNotEqualTo(written.digest());
        a.completes("late/report");

        story.agree("late", "", 1);
        assertThat(a.delegation("late/report").objects().get(0))
                .returns(written.digest(), Delegation.Item::digest)
                .returns(written.document(), Delegation.Item::document);
    }

    @Test
    void runsThatAreReplacedCountForAsLongAsTheyMayTakeToEnd() {
        String replacing = cronJob("tick", 1).replace("schedule:", "concurrencyPolicy: Replace, schedule:");

        assertThat(story.submit("tick", withSpec(replacing, "terminationGracePeriodSeconds: 240"))
                        .message())
                .contains("it needs 5 cpu", "CronJob tick counts with the 5 pods");
        assertThat(story.submit("tick", replacing.replace("@daily", "@every 1s"))
                        .message())
                .contains("it needs 31 cpu");
        assertThat(story.submit("tick", withSpec(replacing, "terminationGracePeriodSeconds: 239"))
                        .phase())
                .isEqualTo(Phase.PLACED);
    }

    @Test
    void aDaemonSetCountsWithAPodForEachNodeThatItSelectsOrThatAPoolCanAdd() {
        assertThat(story.submit("big", daemonSet("big", 2)).message()).contains("it needs 6 cpu", "3 pods");
        story.delete("big", false);
        story.submit("logs", daemonSet("logs", 1));
        assertThat(usedCpus()).isEqualTo(3);

        story.register(
                "a",
                1,
                new NodePool(
                        "spot",
                        Map.of("pool", "spot"),
                        List.of(),
                        TestFacts.resources("cpu=8,pods=110"),
                        7,
                        Duration.ofMinutes(1)));

        assertThat(story.submit("spot", withSpec(daemonSet("spot", 1), "nodeSelector: {pool: spot}"))
                        .message())
                .contains("it needs 7 cpu");
    }

    @Test
    void aDaemonSetGoesToAClusterThatItsNamespaceCanAfford() {
        story.join("b", 32, 32);

        story.submit("logs", daemonSet("logs", 2));

        assertThat(story.where("logs")).isEqualTo("b");
    }

    @Test
    void anAutoscalerCountsWithItsMaximumAlsoWhenOnlyThatIsRaised() {
        story.submit("web", deployment("web", 1, 1), autoscaler("web", 4));
        a.completes("web");
        assertThat(usedCpus()).isEqualTo(4);

        assertThat(story.submit("web", deployment("web", 1, 1), autoscaler("web", 5))
                        .message())
                .contains("it needs 1 cpu", "Deployment web counts with the 5 pods");
        assertThat(story.revisions("web")).isEqualTo("a@1");

        story.submit("web", deployment("web", 1, 1), autoscaler("web", 2));
        assertThat(usedCpus()).isEqualTo(2);
    }

    @Test
    void anOverrideCannotRaiseAnAutoscalerPastTheQuota() {
        String raised = placement("overrides: [{clusterSelector: {}, target: {kind:"
                + " HorizontalPodAutoscaler, name: web}, patch: [{op: replace, path: /spec/maxReplicas, value: 9}]}]");

        assertThat(story.submit("web", deployment("web", 1, 1), autoscaler("web", 2), raised)
                        .message())
                .contains("it needs 9 cpu");
    }

    @Test
    void anAutoscalerOfAnotherWorkloadsPodsWaits() {
        story.submit("web", deployment("web", 1, 1));

        assertThat(story.submit("scaler", autoscaler("web", 50)).message())
                .contains("HorizontalPodAutoscaler web scales nothing in this bundle");
    }

    @Test
    void aPodWithoutARequestWaitsUntilALimitRangeGivesItOne() {
        assertThat(story.submit("free", job("free", 1, 1).replace("requests: {cpu: 1}", "")))
                .returns("OverQuota", WorkloadView::reason)
                .extracting(WorkloadView::message)
                .asString()
                .contains("a: The quota of namespace ci needs every container to have a request for cpu");
        assertThat(story.submit("init", withSpec(job("init", 1, 1), "initContainers: [{name: init, image: app}]"))
                        .reason())
                .isEqualTo("OverQuota");
        assertThat(story.submit("limit", job("limit", 1, 1).replace("requests:", "limits:"))
                        .phase())
                .isEqualTo(Phase.PLACED);

        a.add(LIMIT_RANGE);

        assertThat(story.phase("free")).isEqualTo(Phase.PLACED);
        assertThat(usedCpus()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPodCountsUntilItIsGoneThoughItsWorkloadIsDeleted(boolean force) {
        story.submit("slow", job("slow", 1, 4));
        PodFact pod = a.podOf("slow", 0, node());
        a.add(pod);

        story.delete("slow", force);
        a.add(terminating(pod));
        assertThat(story.submit("next", job("next", 1, 1)).reason()).isEqualTo("OverQuota");

        a.remove(pod);
        assertThat(story.phase("next")).isEqualTo(Phase.PLACED);
        assertThat(usedCpus()).isEqualTo(1);
    }

    @Test
    void nothingThatMakesPodsIsKeptPastItsWorkload() {
        String policy = "helm.sh/resource-policy";

        assertThat(List.of(
                        story.submit("nightly", Yaml.annotated(cronJob("nightly", 1), policy, "keep")),
                        story.submit("sweep", Yaml.annotated(job("sweep", 1, 1), policy, "keep")),
                        story.submit(
                                "web", deployment("web", 1, 1), Yaml.annotated(autoscaler("web", 2), policy, "keep"))))
                .allSatisfy(workload -> assertThat(workload.message()).contains("Over the quota", policy));
    }

    @Test
    void aChargeFollowsTheClustersDefaults() {
        a.add(LIMIT_RANGE);
        story.submit("nightly", cronJob("nightly", 1).replace("requests: {cpu: 1}", ""));

        a.add(new LimitRangeFact("ci/defaults", Resources.NONE, TestFacts.resources("cpu=3"), List.of(), List.of()));

        assertThat(usedCpus()).isEqualTo(3);
    }

    @Test
    void noClusterIsACandidateIfItsOverrideWouldExceedTheQuota() {
        ScriptedMember b = story.join("b", 32);

        story.submit(
                "race",
                job("race", 1, 1),
                placement("candidates: 2, overrides: [{clusterSelector: {matchLabels:"
                        + " {federation.dev/cluster: b}}, target: {kind: Job, name:"
                        + " race}, patch: [{op: replace, path: /spec/parallelism, value: 16}]}]"));

        assertThat(a.received(ServerMessage.Reserve.class)).hasSize(1);
        assertThat(b.received(ServerMessage.Reserve.class)).isEmpty();
    }

    @Test
    void thePodsOfALostClusterCountAgainOnlyOnceItIsBack() {
        story.submit("web", deployment("web", 1, 2));
        PodFact pod = a.podOf("web", 0, node());
        a.add(pod);
        a.completes("web");
        story.delete("web", true);

        story.silence(a);
        story.pass(Story.LOST_AFTER.plusMinutes(1));
        assertThat(usedCpus()).isZero();

        story.connect("a", List.of(TestFacts.nodes(32).get(0), pod));
        assertThat(usedCpus()).isEqualTo(2);
    }

    @Test
    void aQuotaOfPetabytesIsKeptExactly() {
        story.agree("ci", "memory=5Pi", 1);

        assertThat(story.submit("huge", job("huge", 1, 1).replace("cpu: 1", "memory: 6Pi"))
                        .reason())
                .isEqualTo("OverQuota");
    }
}
