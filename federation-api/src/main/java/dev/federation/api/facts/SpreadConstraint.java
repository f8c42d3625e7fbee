package dev.federation.api.facts;

import dev.federation.api.label.LabelSelector;

/**
 * A topology spread constraint with {@code whenUnsatisfiable: DoNotSchedule}.
 *
 * @param honorsAffinity whether only the nodes that the pod selects make up the domains
 * @param honorsTaints whether only the nodes that the pod tolerates do
 */
public record SpreadConstraint(
        LabelSelector pods,
        String topologyKey,
        int maxSkew,
        int minDomains,
        boolean honorsAffinity,
        boolean honorsTaints) {}
