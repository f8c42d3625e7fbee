package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** A container or pod that asks for huge pages must also set CPU or memory. A LimitRange's default is enough. */
final class HugePages implements AdmissionRule {
    @Override
    public Optional<String> objection(PodTemplate pod, ClusterObjects cluster) {
        PodResources resources = pod.resources();
        SortedSet<String> alone = new TreeSet<>();
        resources
                .containers()
                .forEach(container -> addIfUnaccompanied(container.requests(), container.limits(), alone));
        addIfUnaccompanied(resources.podRequests(), resources.podLimits(), alone);
        return alone.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "A request for " + alone.first() + " needs a request or limit of cpu or memory beside it");
    }

    private static void addIfUnaccompanied(Resources requests, Resources limits, Set<String> alone) {
        if (!namesCpuOrMemory(requests) && !namesCpuOrMemory(limits)) {
            for (String name : requests.orElse(limits).amounts().keySet()) {
                if (name.startsWith(Resources.HUGE_PAGES_PREFIX)) {
                    alone.add(name);
                }
            }
        }
    }

    private static boolean namesCpuOrMemory(Resources asked) {
        return asked.amounts().containsKey(Resources.CPU) || asked.amounts().containsKey(Resources.MEMORY);
    }
}
