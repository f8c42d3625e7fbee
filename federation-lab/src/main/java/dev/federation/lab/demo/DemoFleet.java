package dev.federation.lab.demo;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.reconcile.shared.AgentLimits;
import java.util.List;
import java.util.Map;

/** The clusters that the demo plays in. Closing it leaves them as they were. */
sealed interface DemoFleet extends AutoCloseable permits SimulatedDemoFleet, RealDemoFleet {
    record Cluster(String name, Map<String, String> labels, KubeApi member) {}

    List<Cluster> clusters();

    /** Where the examples go. */
    String namespace();

    /** What the agents may do. */
    AgentLimits limits();

    /** What the user should know about these clusters. */
    String introduction();

    List<Example> examples();

    /** Whether a bound pod is sure to run. In a real cluster that depends on its kubelets and its registries. */
    boolean runsWhatItBinds();

    @Override
    void close();
}
