package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.PodTemplate;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.Optional;

/** One step of admission. To add one, write a class and list it in {@link Admission}. */
interface AdmissionRule {
    /** The pod with this rule's defaults applied. It must not fail, even for a pod that the rule objects to. */
    default PodTemplate mutate(PodTemplate pod, ClusterObjects cluster) {
        return pod;
    }

    /** Why the API server would refuse the pod. Called after every rule's {@link #mutate}. */
    default Optional<String> objection(PodTemplate pod, ClusterObjects cluster) {
        return Optional.empty();
    }

    default String name() {
        return getClass().getSimpleName();
    }
}
