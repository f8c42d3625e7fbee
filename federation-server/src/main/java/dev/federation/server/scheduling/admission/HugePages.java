package dev.federation.server.scheduling.admission;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.server.scheduling.model.Catalog;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Whoever asks for huge pages must name CPU or memory too. A LimitRange's default is enough. */
final class HugePages implements AdmissionRule {
    @Override
    public Optional<String> objection(PodTemplate pod, Catalog cluster) {
        PodResources resources = pod.resources();
        return Stream.concat(
                        resources.containers().stream()
                                .map(container -> container.requests().orElse(container.limits())),
                        Stream.of(resources.podRequests().orElse(resources.podLimits())))
                .map(asked -> asked.amounts().keySet())
                .filter(names -> !names.contains(Resources.CPU) && !names.contains(Resources.MEMORY))
                .flatMap(Set::stream)
                .filter(name -> name.startsWith(Resources.HUGE_PAGES_PREFIX))
                .min(Comparator.naturalOrder())
                .map(name -> "A request for " + name + " needs a request or limit of cpu or memory beside it");
    }
}
