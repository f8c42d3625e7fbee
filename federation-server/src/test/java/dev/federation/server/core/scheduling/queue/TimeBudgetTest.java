package dev.federation.server.core.scheduling.queue;

import static dev.federation.server.support.LargeBundles.APART;
import static dev.federation.server.support.LargeBundles.DIVIDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.scheduling.request.Variants;
import dev.federation.server.support.LargeBundles;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Time is counted here in the steps that fits take, each as half a microsecond. */
class TimeBudgetTest implements SchedulingQueue.Listener {
    private static final int STEPS_PER_MICROSECOND = 2;

    private final Cluster cluster =
            new Cluster(new Registration("a", Map.of(), List.of(), false, 1, List.of(LargeBundles.pool(1990))));
    private final TimeBudget budget = new TimeBudget(this::now);
    private final SchedulingQueue queue =
            new SchedulingQueue(new NamespaceQuotas(), () -> Resources.NONE, name -> Optional.of(cluster), budget);
    private final List<String> placed = new ArrayList<>();
    private final Map<UUID, String> reasons = new HashMap<>();
    private Duration idle = Duration.ZERO;
    private Duration eachLookAtTheClock = Duration.ZERO;
    private long offered;

    TimeBudgetTest() {
        cluster.become(ClusterState.READY);
        cluster.ledger().apply(TestFacts.nodes(8, 8), List.of());
    }

    @Test
    void howManyReplicasFitIsFoundWithoutASearch() {
        Decision decision = decide(workload("noisy", apart("web", 2000), DIVIDED), any -> true, new CycleState());

        assertThat(((Decision.Unschedulable) decision).shortfall()).startsWith("No room for 8 of the 2000");
        assertThat(steps()).isLessThan(5 * stepsOfOneFit());
    }

    @Test
    void manyRunnablesThatFitAreFittedTogether() {
        List<String> documents = new ArrayList<>(List.of(DIVIDED));
        IntStream.range(0, 200).forEach(i -> documents.add(Yaml.deployment("web-" + i, 1, 0)));

        Decision decision = decide(workload("noisy", documents.toArray(String[]::new)), any -> true, new CycleState());

        assertThat(decision.chosen()).hasSize(1);
        assertThat(steps()).isLessThan(200 * 10);
    }

    @Test
    void aCostlyDecisionTakesOneFitOfEachTurnAndAnotherNamespaceIsPlacedInBetween() {
        IntStream.range(0, 20).forEach(i -> queue.offer(workload("noisy", apart("web-" + i, 2000), DIVIDED)));
        long longest = turn();
        assertThat(reasons).isEmpty();

        queue.offer(workload("ci", Yaml.job("short", 1, 1)));
        longest = Math.max(longest, turn());
        assertThat(placed).containsExactly("ci");

        while (reasons.size() < 20) {
            idle = idle.plus(queue.shortestBackoff().orElseThrow());
            longest = Math.max(longest, turn());
        }
        assertThat(longest).isLessThan(TimeBudget.SLICE.toNanos() / 1000 * STEPS_PER_MICROSECOND + stepsOfOneFit());
        assertThat(reasons.values()).allMatch(why -> why.startsWith("No room for 8 of the 2000"));
    }

    @Test
    void retriesThatKeepFailingGetATwentiethOfTheTimeAndEachHasItsTurn() {
        IntStream.range(0, 5).forEach(i -> queue.offer(workload("noisy", apart("web-" + i, 2000), DIVIDED)));
        finish();
        long before = steps();
        reasons.clear();

        for (int change = 0; change < 1000; change++) {
            change(List.of(TestFacts.node("n" + (2 + change % 2), change % 4 < 2 ? 0 : 8)), List.of());
            turn();
            idle = idle.plusMillis(10);
        }

        Duration worked = Duration.ofNanos((steps() - before) * 1000 / STEPS_PER_MICROSECOND);
        assertThat(worked).isBetween(idle.dividedBy(40), idle.dividedBy(15));
        assertThat(reasons).hasSize(5);
    }

    @Test
    void roomThatFreesWhileADecisionIsPausedIsNotMissed() {
        for (int pausedFor = 1; pausedFor <= 4; pausedFor++) {
            for (String placement : List.of(DIVIDED, Yaml.placement("priority: 0"))) {
                PodFact old = TestFacts.foreignPod("old", "n0", 8);
                change(List.of(old), List.of());
                placed.clear();
                queue.offer(workload("noisy", apart("web", 1992), placement));
                IntStream.range(0, pausedFor).forEach(i -> turn());

                change(List.of(), List.of(old.key()));
                finish();

                assertThat(placed).containsExactly("noisy");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"replicas: Divided", "priority: 0"})
    void roomThatIsTakenWhileADecisionIsPausedWakesItWhenItFrees(String placement) {
        change(
                IntStream.range(2, 2002)
                        .<Fact>mapToObj(i -> TestFacts.node("n" + i, 8))
                        .toList(),
                List.of());
        queue.offer(workload("noisy", apart("web", 3992), Yaml.placement(placement)));
        turn();
        PodFact late = TestFacts.foreignPod("late", "n0", 8);
        change(List.of(late), List.of());
        finish();
        assertThat(placed).isEmpty();

        change(List.of(), List.of(late.key()));
        finish();

        assertThat(placed).containsExactly("noisy");
    }

    @Test
    void steadyChangesDoNotKeepACrowdedNamespaceFromBeingTried() {
        IntStream.rangeClosed(0, UnschedulableWorkloads.MAX_FREE_RETRIES)
                .forEach(i -> queue.offer(workload("crowd", Yaml.deployment("web-" + i, 1, 100), DIVIDED)));
        finish();
        eachLookAtTheClock = TimeBudget.SLICE;

        for (int change = 0; change < 100; change++) {
            change(List.of(TestFacts.node("large", 100 + change % 2)), List.of());
            turn();
            idle = idle.plusSeconds(1);
        }

        assertThat(placed).isNotEmpty();
    }

    @Test
    void aQuestionThatIsAskedInALoopBacksOffWhileOthersHaveWorkPlaced() {
        QueuedWorkload workload = workload("noisy", apart("web", 2000), DIVIDED);

        for (int asked = 0; asked < 30; asked++) {
            CycleState cycle = new CycleState();
            while (budget.run("noisy", cycle, false, false, () -> decide(workload, any -> true, cycle))
                    .isEmpty()) {
                budget.endTurn();
                idle = idle.plus(budget.backoffOf("noisy"));
                budget.served("ci");
            }
        }

        assertThat(Duration.ofNanos(steps() * 1000 / STEPS_PER_MICROSECOND)).isLessThan(idle.dividedBy(10));
    }

    @Override
    public Decision decide(QueuedWorkload workload, Predicate<Cluster> untried, CycleState cycle) {
        return Scheduler.decide(workload, List.of(cluster), untried, cycle);
    }

    @Override
    public void placed(QueuedWorkload workload, Decision decision) {
        placed.add(workload.request().namespace());
        budget.served(workload.request().namespace());
    }

    @Override
    public void parked(UUID workload, String why) {
        reasons.put(workload, why);
    }

    @Override
    public void overQuota(UUID workload, String why) {
        throw new AssertionError(why);
    }

    /** The steps of one fit of 2,000 pods that each need a node to be added. */
    private static long stepsOfOneFit() {
        return 2000 * 6;
    }

    private void change(List<Fact> changed, List<Fact.Key> removed) {
        cluster.ledger().apply(changed, removed);
        queue.wake("a", Rejection.Cause.NODES, Rejection.Cause.PEERS);
    }

    /** Runs one turn, and returns the steps that it took. */
    private long turn() {
        long before = steps();
        queue.drain(500, this);
        budget.endTurn();
        return steps() - before;
    }

    private void finish() {
        while (queue.hasWork() || queue.shortestBackoff().isPresent()) {
            idle = idle.plus(queue.shortestBackoff().orElse(Duration.ZERO));
            turn();
        }
    }

    private long steps() {
        return cluster.ledger().model().nodes().steps();
    }

    private Instant now() {
        idle = idle.plus(eachLookAtTheClock);
        return Instant.EPOCH.plus(idle).plusNanos(steps() * 1000 / STEPS_PER_MICROSECOND);
    }

    private static String apart(String name, int replicas) {
        return Yaml.withSpec(Yaml.deployment(name, replicas, 1), APART.replace("APP", name));
    }

    private QueuedWorkload workload(String namespace, String... documents) {
        Bundle bundle = Yaml.read(namespace, Yaml.bundle(documents));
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
        return QueuedWorkload.hypothetical(request, Variants.NONE);
    }
}
