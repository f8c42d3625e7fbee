package dev.federation.api.facts;

import java.util.List;

/** What a pod requires of where other pods are. Their {@code matchLabelKeys} are merged into the selectors. */
public record PeerRules(List<AffinityTerm> affinity, List<AffinityTerm> antiAffinity, List<SpreadConstraint> spread) {
    public static final PeerRules NONE = new PeerRules(List.of(), List.of(), List.of());

    public PeerRules {
        affinity = List.copyOf(affinity);
        antiAffinity = List.copyOf(antiAffinity);
        spread = List.copyOf(spread);
    }

    /** Whether a pod that arrives somewhere can make room for this one. */
    public boolean canBeMetByArrivals() {
        return !affinity.isEmpty() || !spread.isEmpty();
    }
}
