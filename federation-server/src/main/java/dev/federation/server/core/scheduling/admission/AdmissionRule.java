package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.PodTemplate;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.Optional;

/** One step of admission. To add one, write a class and list it in {@link Admission}. */
interface AdmissionRule {
    /** The pod with this rule's defaults. It must return something even for a pod that it objects to. */
    default PodTemplate mutate(PodTemplate pod, ClusterObjects cluster) {
        return pod;
    }

    /** Why the API server would refuse the pod, which every rule has had its turn to change. */
    default Optional<String> objection(PodTemplate pod, ClusterObjects cluster) {
        return Optional.empty();
    }

    default String name() {
        return getClass().getSimpleName();
    }
}
