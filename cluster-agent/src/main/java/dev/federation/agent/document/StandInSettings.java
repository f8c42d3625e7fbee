package dev.federation.agent.document;

/**
 * What the cluster's owner has chosen for stand-in pods.
 *
 * @param image an image that does nothing, and runs as a user other than root
 * @param priorityClass a PriorityClass with {@code preemptionPolicy: Never}
 */
public record StandInSettings(String image, String priorityClass) {
    public static final StandInSettings DEFAULT =
            new StandInSettings("registry.k8s.io/pause:3.10", "federation-stand-in");
}
