package dev.federation.api.facts;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/**
 * What one object of a bundle asks for that a cluster's owner may not allow. Each list is sorted.
 *
 * @param failedChecks the Pod Security checks, of any level, that the object's pods fail
 * @param systemPriorityClasses the {@code system-*} classes that its pods name
 * @param externalIps whether it is a Service with external IPs
 * @param namespaceLabels for a Namespace, the keys of the labels that may grant something
 * @param namespaceAnnotations the same for its annotations
 * @param privilegedNamespace whether it is a Namespace that asks for the Pod Security level {@code privileged}
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Privileges(
        List<PodSecurityCheck> failedChecks,
        List<String> systemPriorityClasses,
        boolean externalIps,
        List<String> namespaceLabels,
        List<String> namespaceAnnotations,
        boolean privilegedNamespace) {

    public static final Privileges NONE = new Privileges(List.of(), List.of(), false, List.of(), List.of(), false);

    public Privileges {
        failedChecks = List.copyOf(failedChecks);
        systemPriorityClasses = List.copyOf(systemPriorityClasses);
        namespaceLabels = List.copyOf(namespaceLabels);
        namespaceAnnotations = List.copyOf(namespaceAnnotations);
    }
}
