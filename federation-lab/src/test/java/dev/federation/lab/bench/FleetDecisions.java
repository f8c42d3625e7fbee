package dev.federation.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Decisions among 100 simulated clusters of 5,000 nodes that are 90% full, while pods and nodes come and go. */
final class FleetDecisions {

    static final int CLUSTERS = 100;

    private static final int PODS_REPLACED_PER_DECISION = 10;
    private static final int DECISIONS_PER_ROUND = 3000;

    private final InProcessEngine core = new InProcessEngine(InstantSource.system());
    private final Arrivals arrivals = new Arrivals(Estate.NAMESPACES);
    private final Random random = new Random(1);
    private final List<Churning> clusters = new ArrayList<>();
    private final Map<String, MemberScheduler> schedulers = new HashMap<>();

    /** The time is kube-scheduler's mean at 5,000 nodes. */
    void run(double schedulerMicros) {
        for (int i = 0; i < CLUSTERS; i++) {
            Churning cluster = new Churning("sim-" + i);
            List<Fact> facts = cluster.estate.facts();
            core.join(cluster.name, facts);
            schedulers.put(cluster.name, new MemberScheduler(facts));
            clusters.add(cluster);
        }
        Figures.print(
                "One decision, p99, 100 simulated clusters under churn",
                "us",
                Figures.rounds(3, 5, round -> new Figures.Pair(Figures.percentile(placements(), 99), schedulerMicros)));
        Figures.print(
                "A pod that fits nowhere there, mean",
                "us",
                Figures.rounds(3, 5, round -> new Figures.Pair(Figures.mean(refusals()), schedulerMicros)));
    }

    /** One pod in five has anti-affinity. */
    private List<Double> placements() {
        List<Double> times = new ArrayList<>();
        for (int i = 0; i < DECISIONS_PER_ROUND; i++) {
            churn();
            InProcessEngine.Cost cost = core.decide(i % 5 == 0 ? arrivals.keptApart() : arrivals.any());
            InProcessEngine.Order order = core.takeOrders().get(0);
            core.bound(
                    order,
                    schedulers.get(order.cluster()).bind(order.delegation()).orElseThrow());
            times.add(cost.decision());
        }
        return times;
    }

    private List<Double> refusals() {
        List<Double> times = new ArrayList<>();
        for (ObjectNode pod : arrivals.next(60, arrivals::impossible)) {
            churn();
            InProcessEngine.Cost cost = core.decide(pod);
            assertThat(cost.placed()).isFalse();
            core.forget(pod);
            times.add(cost.decision());
        }
        return times;
    }

    private void churn() {
        for (int i = 0; i < PODS_REPLACED_PER_DECISION; i++) {
            clusters.get(random.nextInt(CLUSTERS)).replacePod();
        }
        if (random.nextInt(5) == 0) {
            clusters.get(random.nextInt(CLUSTERS)).replaceNode();
        }
        core.settle();
    }

    private final class Churning {

        final String name;
        final Estate estate;

        private final Map<Integer, PodFact> successors = new HashMap<>();
        private Fact newestNode;
        private int made;

        Churning(String name) {
            this.name = name;
            estate = Estate.nearlyFull(name, Decisions.NODES);
        }

        void replacePod() {
            int index = random.nextInt(estate.podCount());
            PodFact old = successors.computeIfAbsent(index, estate::podFact);
            PodFact next =
                    new PodFact(old.shape().namespace() + "/new-" + ++made, old.node(), old.shape(), 0, null, false);
            successors.put(index, next);
            core.tell(name, List.of(next), List.of(old.key()), List.of());
        }

        /** The node comes cordoned, so that the cluster stays as full as it is. */
        void replaceNode() {
            ObjectNode node = estate.node(random.nextInt(Decisions.NODES), "new-" + ++made);
            node.withObject("/spec").put("unschedulable", true);
            List<Fact.Key> gone = Stream.ofNullable(newestNode).map(Fact::key).toList();
            newestNode = Estate.fact(node);
            core.tell(name, List.of(newestNode), gone, List.of());
        }
    }
}
