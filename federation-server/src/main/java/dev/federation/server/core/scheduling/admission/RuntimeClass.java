package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.RuntimeClassFact;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.Optional;
import java.util.stream.Stream;

/** A pod's RuntimeClass must exist, and gives it overhead, a node selector and tolerations. */
final class RuntimeClass implements AdmissionRule {
    @Override
    public PodTemplate mutate(PodTemplate pod, ClusterObjects cluster) {
        return cluster.runtimeClass(pod.traits().runtimeClass())
                .map(runtime -> with(runtime, pod))
                .orElse(pod);
    }

    private static PodTemplate with(RuntimeClassFact runtime, PodTemplate pod) {
        PodResources resources = pod.resources();
        NodeSelector own = pod.nodeSelector();
        return pod.with(new PodResources(
                        resources.containers(), resources.podRequests(), resources.podLimits(), runtime.overhead()))
                .with(
                        new NodeSelector(own.labels().and(runtime.nodeSelector()), own.terms()),
                        Stream.concat(pod.tolerations().stream(), runtime.tolerations().stream())
                                .toList());
    }

    @Override
    public Optional<String> objection(PodTemplate pod, ClusterObjects cluster) {
        String name = pod.traits().runtimeClass();
        return name.isEmpty() || cluster.runtimeClass(name).isPresent()
                ? Optional.empty()
                : Optional.of("RuntimeClass " + name + " does not exist");
    }
}
