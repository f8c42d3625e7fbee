package dev.federation.lab.bench;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.wire.Delegation;
import dev.federation.lab.process.AgentProcess;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/** Federation's decisions against a real kube-scheduler's, on the same 5,000 nodes and pods, and the agent's memory. */
final class Decisions implements Bench.Benchmark {

    static final int NODES = 5000;

    private static final String CLUSTER = "large";
    private static final int PODS_PER_ROUND = 100;

    private final Estate estate = Estate.nearlyFull(CLUSTER, NODES);
    private final Arrivals arrivals = new Arrivals(Estate.NAMESPACES.subList(0, 5));
    private final Plane.Bindings bindings = new Plane.Bindings();

    @Override
    public void run(Workbench bench) throws Exception {
        double schedulerMicros;
        try (bench) {
            Plane plane = bench.plane(CLUSTER, Estate.NAMESPACES);
            for (String namespace : Estate.NAMESPACES.subList(0, 5)) {
                plane.watchBindings(namespace, bindings);
            }
            plane.programs.stopScheduler();
            plane.createAll(estate.nodes());
            double empty = compare(bench, plane, "empty", estate.nodeFacts());
            plane.createAll(estate.pods());
            schedulerMicros = Math.min(empty, compare(bench, plane, "90% full", estate.facts()));
            measureAgent(bench, plane);
        }
        new FleetDecisions().run(schedulerMicros);
    }

    /** Returns kube-scheduler's mean for pods without rules about other pods. */
    private double compare(Workbench bench, Plane plane, String state, List<Fact> facts) throws Exception {
        warmUp(facts);
        InProcessEngine core = new InProcessEngine(InstantSource.system());
        core.join(CLUSTER, facts);
        try (MeteredScheduler scheduler = new MeteredScheduler(bench, plane)) {
            bindings.await(plane.create(arrivals.any()));
            double mean = compare("One decision, 5,000 nodes, " + state, plane, scheduler, core, arrivals::any);
            compare("  with hostname anti-affinity", plane, scheduler, core, arrivals::keptApart);
            Estate.NAMESPACES.subList(0, 5).forEach(namespace -> plane.deletePods(namespace, "arrival"));
            return mean;
        }
    }

    /** Pods come one at a time, so that kube-scheduler hardly waits for a core. Both see them bound where it chose. */
    private double compare(
            String measure, Plane plane, MeteredScheduler scheduler, InProcessEngine core, Supplier<ObjectNode> kind) {
        List<Double> turns = new ArrayList<>();
        List<Figures.Pair> rounds = Figures.rounds(1, 5, round -> {
            List<ObjectNode> pods = arrivals.next(PODS_PER_ROUND, kind);
            double theirs = scheduler.meanDuring(() -> pods.forEach(pod -> bindings.await(plane.create(pod))));
            List<InProcessEngine.Cost> costs = pods.stream()
                    .map(pod -> place(core, pod, (PodFact) Estate.fact(bindings.await(pod))))
                    .toList();
            turns.add(
                    Figures.mean(costs.stream().map(InProcessEngine.Cost::turn).toList()));
            return new Figures.Pair(
                    Figures.mean(
                            costs.stream().map(InProcessEngine.Cost::decision).toList()),
                    theirs);
        });
        Figures.print(measure, "us", rounds);
        Figures.print("    the whole turn around it", "%s us", Figures.number(Figures.median(turns)));
        return Figures.median(rounds, Figures.Pair::theirs);
    }

    private static InProcessEngine.Cost place(InProcessEngine core, ObjectNode pod, PodFact bound) {
        InProcessEngine.Cost cost = core.decide(pod);
        InProcessEngine.Order order = core.takeOrders().get(0);
        Delegation delegation = order.delegation();
        PodFact.Owner owner = new PodFact.Owner(
                delegation.attempt(), delegation.objects().get(0).ref().id());
        core.bound(order, new PodFact(bound.id(), bound.node(), bound.shape(), 0, owner, false));
        core.settle();
        return cost;
    }

    /** For the JIT compiler, on models of their own. */
    private void warmUp(List<Fact> facts) {
        for (int model = 0; model < 40; model++) {
            InProcessEngine core = new InProcessEngine(InstantSource.system());
            core.join(CLUSTER, facts);
            MemberScheduler member = new MemberScheduler(facts);
            for (int i = 0; i < 1000; i++) {
                core.decide(i % 2 == 0 ? arrivals.any() : arrivals.keptApart());
                core.takeOrders()
                        .forEach(order -> core.bound(
                                order, member.bind(order.delegation()).orElseThrow()));
                core.settle();
            }
        }
    }

    private static void measureAgent(Workbench bench, Plane plane) throws IOException {
        Server server = bench.server();
        measureAgent("Agent, 5,000 nodes and 20,000 pods", bench.agent(server, plane));
        Workbench.await("the agent to leave", () -> server.readyClusters().isEmpty());
        measureAgent("  with no JVM flags", bench.agent(server, plane, List.of()));
    }

    private static void measureAgent(String measure, AgentProcess agent) {
        try (agent) {
            double resident = Memory.settled(Duration.ofSeconds(15), () -> Memory.resident(agent.pid()));
            Figures.print(measure, "%.0f MiB resident, %.0f at its peak", resident, Memory.peakResident(agent.pid()));
        }
    }
}
