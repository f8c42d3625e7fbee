package dev.federation.api.model.placement;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.Toleration;
import dev.federation.api.label.LabelSelector;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bundle's placement rules, with defaults filled in.
 *
 * @param tolerations of cluster taints
 * @param prefer tiers of clusters, tried in order before the rest
 * @param serviceAffinity node label keys; all pods of one Service run on nodes with the same values for them
 * @param candidates how many clusters race for a real reservation; zero for no race
 * @param priority higher goes first within a namespace
 * @param startWithin how long a pod may stay unbound before another cluster is tried
 * @param giveUpAfter how long the workload may wait for a cluster; null for no limit
 * @param failover whether the workload moves away from a lost or drained cluster; null for the default of its kinds
 * @param followClaims whether a workload whose PVCs already exist in some cluster may go only there
 */
public record Placement(
        LabelSelector clusterSelector,
        List<Toleration> tolerations,
        List<LabelSelector> prefer,
        StrategyName strategy,
        List<String> serviceAffinity,
        PermitTerms permit,
        int candidates,
        int priority,
        Duration startWithin,
        @Nullable Duration giveUpAfter,
        Spread replicas,
        @Nullable Boolean failover,
        RolloutTerms rollout,
        Boolean followClaims) {
    public static final Placement DEFAULT = new Placement(
            LabelSelector.EVERYTHING,
            List.of(),
            List.of(),
            StrategyName.ROUND_ROBIN,
            List.of(),
            PermitTerms.DEFAULT,
            0,
            0,
            Duration.ofSeconds(30),
            null,
            Spread.TOGETHER,
            null,
            RolloutTerms.DEFAULT,
            true);

    public Placement {
        tolerations = List.copyOf(tolerations);
        prefer = List.copyOf(prefer);
        serviceAffinity = List.copyOf(serviceAffinity);
        // A placement that was stored by an earlier release may lack this field.
        followClaims = requireNonNullElse(followClaims, true);
    }

    public Placement with(LabelSelector selector, StrategyName pick, PermitTerms terms) {
        return new Placement(
                selector,
                tolerations,
                prefer,
                pick,
                serviceAffinity,
                terms,
                candidates,
                priority,
                startWithin,
                giveUpAfter,
                replicas,
                failover,
                rollout,
                followClaims);
    }
}
