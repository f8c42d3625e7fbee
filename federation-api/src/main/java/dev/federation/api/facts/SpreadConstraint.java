package dev.federation.api.facts;

import dev.federation.api.label.LabelSelector;

/**
 * A topology spread constraint with {@code whenUnsatisfiable: DoNotSchedule}.
 *
 * @param honorsAffinity whether only nodes that match the pod's node selector and affinity count as domains
 * @param honorsTaints whether only nodes whose taints the pod tolerates count as domains
 */
public record SpreadConstraint(
        LabelSelector pods,
        String topologyKey,
        int maxSkew,
        int minDomains,
        boolean honorsAffinity,
        boolean honorsTaints) {}
