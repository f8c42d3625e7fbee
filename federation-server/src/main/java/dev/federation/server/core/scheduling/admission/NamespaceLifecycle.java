package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.Optional;

/** Nothing can be created in a namespace that is being deleted. A missing namespace is fine: the agent creates it. */
final class NamespaceLifecycle implements AdmissionRule {
    @Override
    public Optional<String> objection(PodTemplate pod, ClusterObjects cluster) {
        return cluster.namespace(pod.namespace())
                .filter(NamespaceFact::terminating)
                .map(namespace -> "Namespace " + namespace.name() + " is being deleted");
    }
}
