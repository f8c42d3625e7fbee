package dev.federation.api.facts;

import org.jspecify.annotations.Nullable;

/**
 * A claim that a pod mounts.
 *
 * @param name for one that each pod gets for itself, what comes before the pod's number
 * @param spec set if the bundle or its controllers make the claim; otherwise it must be in the cluster already
 */
public record ClaimUse(String name, @Nullable ClaimSpec spec, boolean perPod) {
    public String nameFor(int replica) {
        return perPod ? name + replica : name;
    }
}
