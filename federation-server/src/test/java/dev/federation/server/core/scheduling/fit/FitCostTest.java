package dev.federation.server.core.scheduling.fit;

import static dev.federation.server.support.LargeBundles.APART;
import static dev.federation.server.support.LargeBundles.HOSTNAME;
import static dev.federation.server.support.LargeBundles.spread;
import static dev.federation.server.support.LargeBundles.term;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Fits and holds take work in proportion to their pods, and agree with filters that are prepared afresh for each pod.
 */
class FitCostTest {
    private static final PodFact.Owner OWNER =
            new PodFact.Owner(new AttemptId(new UUID(0, 1), 1), "Deployment.apps/web");

    static Stream<String> rules() {
        return Stream.of(
                APART,
                "affinity: {" + term("podAntiAffinity", "rack") + "}",
                "affinity: {" + term("podAffinity", "zone") + "}",
                "affinity: {" + term("podAffinity", "zone") + ", " + term("podAntiAffinity", HOSTNAME) + "}",
                "topologySpreadConstraints: [" + spread("zone") + "]",
                "topologySpreadConstraints: [" + spread("rack") + "]",
                "topologySpreadConstraints: [" + spread("zone") + ", " + spread(HOSTNAME) + "]",
                "topologySpreadConstraints: [" + spread("zone") + "], " + APART,
                "initContainers: [{name: side, image: app, restartPolicy: Always, "
                        + "ports: [{containerPort: 80, hostPort: 80}]}]");
    }

    @ParameterizedTest
    @MethodSource("rules")
    void fiveThousandReplicasTakeAFewStepsEach(String rules) {
        ClusterModel cluster = TestFacts.model(nodes(4990));
        long before = cluster.nodes().steps();

        Fit fit = BundleFit.of(List.of(web(5000, rules)), cluster, true);

        long fitted = fit instanceof Fit.NoFit noFit ? noFit.fitted() : 5000;
        assertThat(fitted).isGreaterThan(400);
        assertThat(cluster.nodes().steps() - before).isLessThan(5 * fitted + 3 * 4990);
    }

    @ParameterizedTest
    @MethodSource("rules")
    void filtersThatTrackAssumedPodsAgreeWithFreshOnes(String rules) {
        Random random = new Random(rules.hashCode());
        ClusterModel cluster = TestFacts.model(nodes(200));
        IncomingPod pod = Admission.admit(web(1, rules).template(), cluster.objects());
        NodeFilters following = new NodeFilters(pod, cluster);
        int fitted = 0;
        for (; fitted < 250; fitted++) {
            NodeFilters fresh = new NodeFilters(pod, cluster);
            int[] fitting = IntStream.range(0, 200).filter(fresh::fits).toArray();
            assertThat(following.allFits().toArray()).isEqualTo(fitting);
            assertThat(following.explain()).isEqualTo(fresh.explain());
            if (fitting.length == 0) {
                break;
            }
            int slot = fitting[random.nextInt(fitting.length)];
            cluster.nodes().occupy("n" + slot, pod.shape(), false);
            following.addPod(slot);
        }
        assertThat(fitted).isGreaterThanOrEqualTo(20);
    }

    @ParameterizedTest
    @MethodSource("rules")
    void aPodOfAnotherNamespaceLeavesALargeHoldAssumed(String rules) {
        Ledger ledger = holding(web(400, rules), 4990);
        long before = ledger.model().nodes().steps();

        PodFact pod = TestFacts.foreignPod("small", "n4989", 1);
        ledger.apply(List.of(pod), List.of());
        ledger.settle();
        ledger.apply(List.of(), List.of(pod.key()));

        assertThat(ledger.podsWithoutNode()).isZero();
        assertThat(ledger.model().nodes().steps() - before).isLessThan(10);
    }

    @Test
    void aPodThatIsBoundOnHeldRoomMovesOnlyThePodsThatItDisplaces() {
        Ledger ledger = holding(web(15_000, "hostname: web"), 4990);
        long before = ledger.model().nodes().steps();

        PodSet web = web(1, "hostname: web");
        ledger.apply(
                List.of(
                        TestFacts.foreignPod("small", "n0", 2),
                        new PodFact("ci/web-0", "n1", web.template().shape(), 0, OWNER, false)),
                List.of());

        Ledger.Held held = ledger.heldIn("ci").get(0);
        assertThat(held.nodes()).hasSize(14_999);
        assertThat(held.nodes()).filteredOn("n0"::equals).hasSize(2);
        assertThat(held.nodes()).filteredOn("n1"::equals).hasSize(3);
        assertThat(ledger.model().nodes().steps() - before).isLessThan(20);
    }

    @Test
    void aPodThatAHoldMustKeepApartFromMovesIt() {
        PodSet web = web(3, APART);
        Ledger ledger = holding(web, 4);

        ledger.apply(List.of(new PodFact("ci/stray", "n0", web.template().shape(), 0, null, false)), List.of());

        assertThat(ledger.heldIn("ci").get(0).nodes()).containsExactlyInAnyOrder("n1", "n2", "n3");
    }

    @Test
    void aSetThatWaitsForItsPeersIsTriedAgainOnlyOnceTheyAreAssumed() {
        // Each needs the next, and the last needs none.
        List<PodSet> chain = IntStream.range(0, 200)
                .mapToObj(i -> Yaml.withSpec(
                        Yaml.deployment("web-" + i, 1, 0),
                        i == 199
                                ? "hostname: last"
                                : "affinity: {" + term("podAffinity", "zone").replace("APP", "web-" + (i + 1)) + "}"))
                .map(manifest -> Yaml.read("ci", manifest).podSets().get(0))
                .toList();
        ClusterModel cluster = TestFacts.model(nodes(30));
        long before = cluster.nodes().steps();

        assertThat(BundleFit.of(chain, cluster, false)).isInstanceOf(Fit.Fits.class);
        assertThat(cluster.nodes().steps() - before).isLessThan(200 * 10);
    }

    private static Ledger holding(PodSet pods, int nodes) {
        Ledger ledger = new Ledger();
        ledger.replace(TestFacts.model(nodes(nodes)));
        ledger.want(OWNER, new Wanted(pods.template(), pods.replicas(), 0));
        assertThat(ledger.podsWithoutNode()).isZero();
        return ledger;
    }

    private static PodSet web(int replicas, String rules) {
        String manifest = Yaml.withSpec(Yaml.deployment("web", replicas, 1), rules.replace("APP", "web"));
        return Yaml.read("ci", manifest).podSets().get(0);
    }

    /** In the order of their zones and racks, so that the next zone is far away. */
    private static List<Fact> nodes(int count) {
        List<Fact> nodes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Map<String, String> labels = Map.of(HOSTNAME, "n" + i, "zone", "z" + i * 3 / count, "rack", "r" + i / 10);
            nodes.add(new NodeFact("n" + i, labels, List.of(), false, TestFacts.resources("pods=110,cpu=4")));
        }
        return nodes;
    }
}
