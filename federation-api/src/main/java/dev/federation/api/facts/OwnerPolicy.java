package dev.federation.api.facts;

import java.util.List;

/**
 * Which {@link Privileges} a cluster's owner allows, by the agent's settings.
 *
 * @param podSecurity the level for namespaces on which the owner has set none
 * @param namespaceLabels the label keys, or prefixes that end in {@code *}, that a bundle may give a new Namespace
 * @param namespaceAnnotations the same for annotations
 */
public record OwnerPolicy(
        PodSecurityLevel podSecurity,
        boolean systemPriorityClasses,
        boolean externalIps,
        List<String> namespaceLabels,
        List<String> namespaceAnnotations) {

    public static final OwnerPolicy DEFAULT =
            new OwnerPolicy(PodSecurityLevel.BASELINE, false, false, List.of(), List.of());

    public OwnerPolicy {
        namespaceLabels = List.copyOf(namespaceLabels);
        namespaceAnnotations = List.copyOf(namespaceAnnotations);
    }

    public boolean allowsNamespaceLabel(String key) {
        return MemberFact.anyMatches(namespaceLabels, key);
    }

    public boolean allowsNamespaceAnnotation(String key) {
        return MemberFact.anyMatches(namespaceAnnotations, key);
    }
}
