package dev.federation.api.facts;

import java.util.List;

/**
 * A pod's required affinity, anti-affinity and topology spread, with {@code matchLabelKeys} merged into the selectors.
 */
public record PeerRules(List<AffinityTerm> affinity, List<AffinityTerm> antiAffinity, List<SpreadConstraint> spread) {
    public static final PeerRules NONE = new PeerRules(List.of(), List.of(), List.of());

    public PeerRules {
        affinity = List.copyOf(affinity);
        antiAffinity = List.copyOf(antiAffinity);
        spread = List.copyOf(spread);
    }

    /** Whether scheduling some other pod can make this pod schedulable. */
    public boolean canBeMetByArrivals() {
        return !affinity.isEmpty() || !spread.isEmpty();
    }
}
