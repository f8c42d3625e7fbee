package dev.federation.api.facts;

import org.jspecify.annotations.Nullable;

/**
 * A PVC that a pod mounts.
 *
 * @param name the PVC's name or, if {@code perPod}, the prefix to which the pod's index is appended
 * @param spec set if the bundle or one of its controllers creates the PVC; otherwise the PVC must already exist
 * @param perPod whether each pod gets its own PVC, as from a StatefulSet's template or an ephemeral volume
 */
public record ClaimUse(String name, @Nullable ClaimSpec spec, boolean perPod) {
    public String nameFor(int replica) {
        return perPod ? name + replica : name;
    }
}
