package dev.federation.lab.demo;

import dev.federation.agent.reconcile.shared.AgentLimits;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.RealTime;
import dev.federation.lab.member.SimulatedMember;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Three clusters in memory. */
final class SimulatedDemoFleet implements DemoFleet {
    private static final Duration RUN_TIME = Duration.ofSeconds(1);

    private final RealTime time = new RealTime();
    private final List<Cluster> clusters = List.of(
            cluster("sim-ci", "ci", 4, node -> node.cpu("8")),
            cluster("sim-gpu", "ml", 2, node -> node.cpu("32").resource("nvidia.com/gpu", "4")),
            cluster("sim-prod", "prod", 3, node -> node.cpu("16")));

    @Override
    public List<Cluster> clusters() {
        return clusters;
    }

    @Override
    public String namespace() {
        return "demo";
    }

    @Override
    public AgentLimits limits() {
        return AgentLimits.DEFAULT;
    }

    @Override
    public String introduction() {
        return "Three simulated clusters have joined. They run no containers; the server and the agents are real.";
    }

    @Override
    public List<Example> examples() {
        return List.of(Example.values());
    }

    @Override
    public boolean runsWhatItBinds() {
        return true;
    }

    @Override
    public void close() {
        time.close();
    }

    private Cluster cluster(String name, String env, int nodes, UnaryOperator<Machine> size) {
        SimulatedMember member = new SimulatedMember(name, time, RUN_TIME);
        for (int i = 1; i <= nodes; i++) {
            member.addNode(size.apply(Machine.named(name + "-" + i)));
        }
        return new Cluster(name, Map.of("env", env, SimulatedMember.LABEL, "true"), member);
    }
}
