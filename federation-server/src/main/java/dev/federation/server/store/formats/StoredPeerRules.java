package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;

import dev.federation.api.facts.AffinityTerm;
import dev.federation.api.facts.PeerRules;
import dev.federation.api.facts.SpreadConstraint;
import java.util.List;

/** A pod's affinity and anti-affinity to other pods, and its topology spread constraints. */
record StoredPeerRules(
        List<StoredAffinityTerm> affinity, List<StoredAffinityTerm> antiAffinity, List<StoredSpreadConstraint> spread) {

    static StoredPeerRules of(PeerRules rules) {
        return new StoredPeerRules(
                map(rules.affinity(), StoredAffinityTerm::of),
                map(rules.antiAffinity(), StoredAffinityTerm::of),
                map(rules.spread(), StoredSpreadConstraint::of));
    }

    PeerRules toDomain() {
        return new PeerRules(
                map(affinity, StoredAffinityTerm::toDomain),
                map(antiAffinity, StoredAffinityTerm::toDomain),
                map(spread, StoredSpreadConstraint::toDomain));
    }

    record StoredAffinityTerm(
            StoredSelector pods, List<String> namespaces, StoredSelector namespaceSelector, String topologyKey) {

        static StoredAffinityTerm of(AffinityTerm term) {
            return new StoredAffinityTerm(
                    StoredSelector.of(term.pods()),
                    term.namespaces(),
                    StoredSelector.of(term.namespaceSelector()),
                    term.topologyKey());
        }

        AffinityTerm toDomain() {
            return new AffinityTerm(pods.toDomain(), namespaces, namespaceSelector.toDomain(), topologyKey);
        }
    }

    record StoredSpreadConstraint(
            StoredSelector pods,
            String topologyKey,
            int maxSkew,
            int minDomains,
            boolean honorsAffinity,
            boolean honorsTaints) {

        static StoredSpreadConstraint of(SpreadConstraint spread) {
            return new StoredSpreadConstraint(
                    StoredSelector.of(spread.pods()),
                    spread.topologyKey(),
                    spread.maxSkew(),
                    spread.minDomains(),
                    spread.honorsAffinity(),
                    spread.honorsTaints());
        }

        SpreadConstraint toDomain() {
            return new SpreadConstraint(
                    pods.toDomain(), topologyKey, maxSkew, minDomains, honorsAffinity, honorsTaints);
        }
    }
}
