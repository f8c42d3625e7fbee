package dev.federation.api.facts;

/**
 * The fields of a pod that only admission reads. A class that is not named is empty.
 *
 * @param hasDeadline whether it sets {@code activeDeadlineSeconds}
 * @param hasOwnResources whether it has pod-level {@code resources}, even empty ones
 * @param namesNamespaces whether a term of its affinity, even a preferred one, names or selects any, even its own
 * @param touchesHost whether it asks for something that Pod Security's {@code baseline} level may forbid
 */
public record PodTraits(
        String runtimeClass,
        String priorityClass,
        boolean hasDeadline,
        boolean hasOwnResources,
        boolean namesNamespaces,
        boolean touchesHost) {}
