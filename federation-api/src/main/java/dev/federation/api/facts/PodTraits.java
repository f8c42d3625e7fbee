package dev.federation.api.facts;

/**
 * The fields of a pod that only admission reads. A class name is empty if the pod sets none.
 *
 * @param hasDeadline whether the pod sets {@code activeDeadlineSeconds}
 * @param hasOwnResources whether the pod has pod-level {@code resources}, even empty ones
 * @param namesNamespaces whether any affinity term, even a preferred one, has {@code namespaces} or a {@code
 *     namespaceSelector}, even for the pod's own namespace
 * @param touchesHost whether the pod asks for something that Pod Security's {@code baseline} level may forbid
 */
public record PodTraits(
        String runtimeClass,
        String priorityClass,
        boolean hasDeadline,
        boolean hasOwnResources,
        boolean namesNamespaces,
        boolean touchesHost) {}
