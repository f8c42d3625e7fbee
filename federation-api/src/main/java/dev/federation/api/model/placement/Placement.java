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
 * @param serviceAffinity the labels on whose values the pods of one Service agree
 * @param candidates how many clusters race for a real reservation; zero for no race
 * @param priority higher goes first within a namespace
 * @param startWithin how long a pod may stay unbound before another cluster is tried
 * @param giveUpAfter how long it may wait for a cluster; null for ever
 * @param failover whether it moves from a cluster that is lost or drained; null if its kinds are to decide
 * @param followClaims whether it goes only where its PVCs exist already, if they do anywhere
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
        // A stored placement may lack it.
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
