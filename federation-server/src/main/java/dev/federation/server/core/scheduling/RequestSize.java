package dev.federation.server.core.scheduling;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.server.core.scheduling.model.RuleCount;
import dev.federation.server.core.scheduling.request.PlacementRequest;

/** Says roughly how much work one fit of a request is: its objects, its pods, and the parts of their rules. */
final class RequestSize {
    /** How many times one fit may have to assume pods that have pod affinity or service affinity. */
    private static final int TRIES = 16;

    private RequestSize() {}

    static long of(PlacementRequest request) {
        long size = request.objects().size();
        boolean pinned = !request.placement().serviceAffinity().isEmpty();
        for (PodSet pods : request.podSets()) {
            PodTemplate pod = pods.template();
            long tries = pinned || !pod.peers().affinity().isEmpty() ? TRIES : 1;
            size += tries * pods.replicas() * (1 + pod.claims().size() * RuleCount.PER_RULE) + RuleCount.of(pod);
        }
        return size;
    }
}
