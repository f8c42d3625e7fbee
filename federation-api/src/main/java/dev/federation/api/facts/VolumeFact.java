package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * A PersistentVolume.
 *
 * @param offer the volume's class, size and modes
 * @param claim the id of the PVC that the volume is bound to or reserved for, or empty
 * @param available whether the volume is in the phase {@code Available} and is not being deleted
 */
public record VolumeFact(
        String name,
        Map<String, String> labels,
        ClaimSpec offer,
        NodeSelector nodeAffinity,
        String claim,
        boolean available)
        implements Fact {
    public static final String KIND = "PersistentVolume";

    public VolumeFact {
        requireNonNull(name);
        labels = Map.copyOf(labels);
        requireNonNull(offer);
        requireNonNull(nodeAffinity);
        requireNonNull(claim);
    }

    @Override
    public Key key() {
        return new Key(KIND, name);
    }
}
