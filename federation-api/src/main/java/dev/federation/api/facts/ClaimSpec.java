package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import dev.federation.api.label.LabelSelector;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The volume that a PVC asks for.
 *
 * @param storageClass null for the cluster's default class; empty for no class
 * @param volumeName empty unless the PVC names its volume
 */
public record ClaimSpec(
        @Nullable String storageClass,
        long bytes,
        Set<String> accessModes,
        String volumeMode,
        LabelSelector selector,
        String volumeName) {
    public ClaimSpec {
        accessModes = Set.copyOf(accessModes);
        requireNonNull(volumeMode);
        requireNonNull(selector);
        requireNonNull(volumeName);
    }
}
