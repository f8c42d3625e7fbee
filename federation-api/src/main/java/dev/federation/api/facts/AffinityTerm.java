package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import dev.federation.api.label.LabelSelector;
import java.util.List;
import java.util.Map;

/**
 * A required term of pod affinity or anti-affinity.
 *
 * @param namespaces the term's namespaces, or the pod's own if the term has neither a list nor a selector of them
 */
public record AffinityTerm(
        LabelSelector pods, List<String> namespaces, LabelSelector namespaceSelector, String topologyKey) {
    public AffinityTerm {
        requireNonNull(pods);
        namespaces = List.copyOf(namespaces);
        requireNonNull(namespaceSelector);
        requireNonNull(topologyKey);
    }

    public boolean covers(String namespace, Map<String, String> namespaceLabels) {
        return namespaces.contains(namespace) || namespaceSelector.matches(namespaceLabels);
    }
}
