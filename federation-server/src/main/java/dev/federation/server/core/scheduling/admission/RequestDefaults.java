package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A missing request defaults to the limit. A pod with pod-level resources inherits its containers' huge page limits. A
 * pod with pod-level limits also gets pod-level requests, from its containers.
 */
final class RequestDefaults implements AdmissionRule {
    @Override
    public PodTemplate mutate(PodTemplate pod, ClusterObjects cluster) {
        PodResources written = pod.resources();
        List<PodResources.Container> containers = written.containers().stream()
                .map(container -> new PodResources.Container(
                        container.role(), container.requests().orElse(container.limits()), container.limits()))
                .toList();
        Resources podRequests = written.podRequests();
        Resources podLimits = written.podLimits();
        if (!podRequests.orElse(podLimits).amounts().isEmpty()) {
            Map<String, Long> hugePages =
                    new HashMap<>(written.containerRequests().amounts());
            hugePages.keySet().removeIf(resource -> !resource.startsWith(Resources.HUGE_PAGES_PREFIX));
            podLimits = podLimits.orElse(new Resources(hugePages));
        }
        if (!podLimits.amounts().isEmpty()) {
            Map<String, Long> ofContainers =
                    new HashMap<>(written.containerRequests().amounts());
            ofContainers.keySet().retainAll(Set.of(Resources.CPU, Resources.MEMORY));
            podRequests = podRequests.orElse(new Resources(ofContainers)).orElse(podLimits);
        }
        return pod.with(new PodResources(containers, podRequests, podLimits, written.overhead()));
    }
}
