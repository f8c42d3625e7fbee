package dev.federation.api.facts;

import java.util.List;
import java.util.Map;

/**
 * A pod that is yet to be placed, as its user wrote it.
 *
 * @param nodeName empty unless the spec names its node
 */
public record PodTemplate(
        String namespace,
        Map<String, String> labels,
        PodResources resources,
        String nodeName,
        NodeSelector nodeSelector,
        List<Toleration> tolerations) {
    public PodTemplate {
        labels = Map.copyOf(labels);
        tolerations = List.copyOf(tolerations);
    }

    /** What the pod is to others, once it is bound. */
    public PodShape shape() {
        return new PodShape(namespace, labels, resources.demand());
    }
}
