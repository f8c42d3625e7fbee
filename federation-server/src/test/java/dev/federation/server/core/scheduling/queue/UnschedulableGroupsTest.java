package dev.federation.server.core.scheduling.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Taint;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.scheduling.fit.Wanted;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.quota.QuotaCharge;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.scheduling.request.Variants;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Grouping must change only what a long queue costs, and not what it places. */
class UnschedulableGroupsTest {

    private static final String GPU = "nvidia.com/gpu";

    /** {@link UnschedulableGroupsIT} runs more seeds. */
    @Test
    void aGroupedQueuePlacesTheSameInTheSameOrderAsOneThatWatchesEveryClass() {
        assertGroupingChangesNoPlacement(4);
    }

    static void assertGroupingChangesNoPlacement(int seeds) {
        Map<List<String>, Bundle> parsed = new HashMap<>();
        int placements = 0;
        for (int seed = 0; seed < seeds; seed++) {
            Fleet watched = new Fleet(seed, Integer.MAX_VALUE).live(parsed);
            Fleet grouped = new Fleet(seed, 0).live(parsed);

            assertThat(grouped.placed).as("seed %d", seed).isEqualTo(watched.placed);
            assertThat(grouped.decisions).isLessThan(watched.decisions);
            placements += watched.placed.size();
        }
        assertThat(placements).isGreaterThan(50 * seeds);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatFreesRoomOrQuotaForOneCostsOneDecisionHoweverManyWait(boolean overQuota) {
        Fleet fleet = new Fleet(0, 0);
        fleet.put("a", TestFacts.node("n", overQuota ? 1000 : 10));
        fleet.quotas.set(new NamespaceTerms("ci", TestFacts.resources(overQuota ? "cpu=10" : "cpu=1000"), 1));
        IntStream.range(0, 2000).forEach(i -> fleet.offer("ci", sized(6000 + i), 0));
        fleet.drain();
        fleet.decisions = 0;

        fleet.put("a", TestFacts.node("small", 1));
        fleet.drain();
        assertThat(fleet.decisions).isZero();

        fleet.end(0);
        fleet.drain();
        assertThat(fleet.placed).containsExactly("w1 in a", "w2 in a");
        assertThat(fleet.decisions).isEqualTo(1);
    }

    @Test
    void reasonsInGroupsAreRenewedAFewAtATimeAndOnlyAfterAChange() {
        Fleet fleet = new Fleet(0, 0);
        IntStream.range(0, 30).forEach(i -> fleet.offer("ci", sized(6000 + i), 0));
        fleet.drain();
        fleet.put("a", TestFacts.node("small", 1));
        fleet.drain();
        fleet.decisions = 0;

        for (int renewed : List.of(20, 30, 30)) {
            fleet.queue.refresh(20);
            fleet.drain();
            assertThat(fleet.countWithReason("Insufficient cpu (1 node)")).isEqualTo(renewed);
            assertThat(fleet.decisions).isEqualTo(renewed);
        }
    }

    @Test
    void aLargeClassGetsNewReasonsFiftyAtATime() {
        Fleet fleet = new Fleet(0, 1);
        IntStream.range(0, 120).forEach(i -> fleet.offer("ci", sized(6000), 0));
        fleet.drain();
        assertThat(fleet.countWithReason("no nodes")).isEqualTo(120);

        fleet.put("a", TestFacts.node("small", 1));
        for (int notified : List.of(50, 100, 120)) {
            fleet.drain();
            assertThat(fleet.countWithReason("Insufficient cpu (1 node)")).isEqualTo(notified);
            fleet.queue.refresh(20);
        }
    }

    private static String sized(int cpuMillis) {
        return Yaml.job("j", 1, 0).replace("cpu: 0", "cpu: " + cpuMillis + "m");
    }

    /** Two clusters and a queue. What is placed holds its room until it is ended. */
    private static final class Fleet implements SchedulingQueue.Listener {

        final NamespaceQuotas quotas = new NamespaceQuotas();
        final List<String> placed = new ArrayList<>();
        final SchedulingQueue queue;
        int decisions;

        private final Random random;
        private final Map<String, Cluster> clusters = new TreeMap<>();
        private final List<Decision.Chosen> running = new ArrayList<>();
        private final Map<UUID, String> reasons = new HashMap<>();
        private long offered;

        Fleet(int seed, int watchedClasses) {
            random = new Random(seed);
            queue = new SchedulingQueue(
                    quotas,
                    () -> TestFacts.resources("cpu=100"),
                    name -> Optional.of(clusters.get(name)),
                    new TimeBudget(InstantSource.fixed(Instant.EPOCH)),
                    watchedClasses);
            for (String name : List.of("a", "b")) {
                clusters.put(name, new Cluster(Registration.plain(name)));
                clusters.get(name).become(ClusterState.READY);
            }
        }

        /** Runs 400 random steps. {@code parsed} caches the bundles, by namespace and manifest. */
        Fleet live(Map<List<String>, Bundle> parsed) {
            quotas.set(new NamespaceTerms("ns0", TestFacts.resources("cpu=12"), 1));
            NodePool pool = new NodePool(
                    "pool",
                    Map.of("pool", "more"),
                    List.of(),
                    TestFacts.resources("pods=9,cpu=9,memory=8Gi"),
                    1,
                    Duration.ofMinutes(1));
            clusters.get("b").register(new Registration("b", Map.of(), List.of(), false, 1, List.of(pool)));
            for (int step = 0; step < 400; step++) {
                String cluster = random.nextBoolean() ? "a" : "b";
                switch (random.nextInt(12)) {
                    case 0 -> put(cluster, anyNode());
                    case 1, 2, 3, 4 -> end(random.nextInt(100));
                    case 5 -> queue.withdraw(new UUID(0, random.nextLong(offered + 1)));
                    default -> {
                        String namespace = "ns" + random.nextInt(2);
                        String manifest = withPriority(anyBundle(), random.nextInt(2));
                        offer(
                                namespace,
                                parsed.computeIfAbsent(
                                        List.of(namespace, manifest), key -> Yaml.read(namespace, manifest)));
                    }
                }
                // Held pods' nodes depend on when the ledger settles, so settle at the same points for both queues.
                clusters.values().forEach(one -> one.ledger().settle());
                if (random.nextBoolean()) {
                    drain();
                }
            }
            return this;
        }

        void offer(String namespace, String manifest, int priority) {
            offer(namespace, Yaml.read(namespace, withPriority(manifest, priority)));
        }

        private static String withPriority(String manifest, int priority) {
            return Yaml.bundle(manifest, Yaml.placement("priority: " + priority));
        }

        private void offer(String namespace, Bundle bundle) {
            offered++;
            PlacementRequest request = new PlacementRequest(
                    new UUID(0, offered),
                    namespace,
                    "w" + offered,
                    Instant.ofEpochSecond(offered),
                    bundle.placement(),
                    bundle.podSets(),
                    List.of(),
                    List.of(),
                    Map.of(),
                    null,
                    null,
                    false,
                    null,
                    Set.of(),
                    null);
            queue.offer(QueuedWorkload.hypothetical(request, Variants.NONE));
        }

        void put(String cluster, NodeFact node) {
            clusters.get(cluster).ledger().apply(List.of(node), List.of());
            queue.wake(cluster, Rejection.Cause.NODES);
        }

        void end(int index) {
            if (!running.isEmpty()) {
                Decision.Chosen over = running.remove(index % running.size());
                over.request().podSets().forEach(pods -> over.cluster().ledger().release(owner(over, pods)));
                quotas.charge(over.request().namespace(), over.request().id(), Map.of());
                queue.wake(over.cluster().name(), Rejection.Cause.NODES);
                queue.wakeNamespace(over.request().namespace());
            }
        }

        void drain() {
            while (queue.hasWork()) {
                queue.drain(7, this);
            }
        }

        long countWithReason(String words) {
            return reasons.values().stream().filter(why -> why.contains(words)).count();
        }

        @Override
        public Decision decide(QueuedWorkload workload, Predicate<Cluster> untried, CycleState cycle) {
            decisions++;
            return quotas.objection(workload)
                    .<Decision>map(Decision.OverQuota::new)
                    .orElseGet(() -> Scheduler.decide(workload, clusters.values(), untried, cycle));
        }

        @Override
        public void placed(QueuedWorkload workload, Decision decision) {
            Decision.Chosen chosen = (Decision.Chosen) decision;
            Map<PodFact.Owner, QuotaCharge> costs = new HashMap<>();
            for (PodSet pods : workload.request().podSets()) {
                chosen.cluster().ledger().want(owner(chosen, pods), new Wanted(pods.template(), pods.replicas(), 0));
                costs.put(owner(chosen, pods), QuotaCharge.of(pods, pods.replicas(), chosen.cluster()));
            }
            quotas.charge(workload.request().namespace(), workload.id(), costs);
            chosen.cluster().ledger().settle();
            running.add(chosen);

            placed.add(workload.request().name() + " in " + chosen.cluster().name());
        }

        @Override
        public void parked(UUID workload, String why) {
            reasons.put(workload, why);
        }

        @Override
        public void overQuota(UUID workload, String why) {
            reasons.put(workload, why);
        }

        private static PodFact.Owner owner(Decision.Chosen chosen, PodSet pods) {
            return new PodFact.Owner(
                    new AttemptId(chosen.request().id(), 1), pods.ref().id());
        }

        private NodeFact anyNode() {
            List<Taint> taints = random.nextInt(4) == 0 ? List.of(new Taint("spot", "", Taint.NO_SCHEDULE)) : List.of();
            return new NodeFact(
                    "n" + random.nextInt(4),
                    Map.of("zone", "z" + random.nextInt(2)),
                    taints,
                    false,
                    TestFacts.resources("pods=110,cpu=%d,memory=%dGi,%s=%d"
                            .formatted(2 + random.nextInt(8), 2 + random.nextInt(8), GPU, random.nextInt(3))));
        }

        private String anyBundle() {
            String job = Yaml.job("j", 1 + random.nextInt(2), 0)
                    .replace("cpu: 0", "cpu: %d, memory: %dGi".formatted(1 + random.nextInt(6), 1 + random.nextInt(6)));
            return switch (random.nextInt(7)) {
                case 0 -> Yaml.withSpec(job, "nodeSelector: {zone: z0}");
                case 1 -> Yaml.withSpec(job, "tolerations: [{key: spot, operator: Exists}]");
                case 2 -> Yaml.withGpus(job, 1);
                case 3 -> Yaml.bundle(job, Yaml.pod("p", 1 + random.nextInt(3)));
                default -> job;
            };
        }
    }
}
