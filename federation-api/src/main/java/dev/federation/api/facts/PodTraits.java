package dev.federation.api.facts;

/**
 * The fields of a pod that only admission reads. A class that is not named is empty.
 *
 * @param hasDeadline whether it sets {@code activeDeadlineSeconds}
 * @param touchesHost whether it asks for something that Pod Security's {@code baseline} level may forbid
 */
public record PodTraits(String runtimeClass, String priorityClass, boolean hasDeadline, boolean touchesHost) {}
