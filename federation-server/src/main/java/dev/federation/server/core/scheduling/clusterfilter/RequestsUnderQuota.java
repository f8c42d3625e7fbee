package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Under a namespace's quota on cpu or memory, each container needs a request for it. A LimitRange may supply one. */
final class RequestsUnderQuota implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        Resources quota = cluster.termsOf(request.namespace()).quota();
        // Running work must be able to fail over, even if it lacks requests.
        if (quota.amounts().isEmpty() || request.replacement()) {
            return Optional.empty();
        }
        for (PodSet pods : request.podSets()) {
            PodResources admitted = Admission.admit(
                            pods.template(), cluster.ledger().model().objects())
                    .template()
                    .resources();
            List<String> missing = Stream.of(Resources.CPU, Resources.MEMORY)
                    .filter(resource -> quota.amounts().containsKey(resource) && lacks(admitted, resource))
                    .toList();
            if (!missing.isEmpty()) {
                return Optional.of("The quota of namespace " + request.namespace()
                        + " needs every container to have a request for " + String.join(" and ", missing)
                        + (request.podSets().size() > 1 ? ", which " + pods.describe() + " lacks" : "")
                        + ". Set it there, init containers included, or have a LimitRange give it");
            }
        }
        return Optional.empty();
    }

    private static boolean lacks(PodResources pod, String resource) {
        return !pod.podRequests().orElse(pod.podLimits()).amounts().containsKey(resource)
                && pod.containers().stream()
                        .anyMatch(container -> !container
                                .requests()
                                .orElse(container.limits())
                                .amounts()
                                .containsKey(resource));
    }
}
