package dev.federation.agent.document;

/**
 * What the cluster's owner has chosen for stand-in pods.
 *
 * @param image one that does nothing, as a user other than root
 * @param priorityClass one with {@code preemptionPolicy: Never}
 */
public record StandInSettings(String image, String priorityClass) {
    public static final StandInSettings DEFAULT =
            new StandInSettings("registry.k8s.io/pause:3.10", "federation-stand-in");
}
