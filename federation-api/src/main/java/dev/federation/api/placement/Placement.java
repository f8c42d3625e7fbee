package dev.federation.api.placement;

import dev.federation.api.facts.Toleration;
import dev.federation.api.label.LabelSelector;
import java.time.Duration;
import java.util.List;

/**
 * A bundle's placement rules, with defaults filled in.
 *
 * @param tolerations of cluster taints
 * @param priority higher goes first within a namespace
 * @param startWithin how long a pod may stay unbound before another cluster is tried
 */
public record Placement(
        LabelSelector clusterSelector,
        List<Toleration> tolerations,
        StrategyName strategy,
        int priority,
        Duration startWithin) {
    public static final Placement DEFAULT =
            new Placement(LabelSelector.EVERYTHING, List.of(), StrategyName.ROUND_ROBIN, 0, Duration.ofSeconds(30));

    public Placement {
        tolerations = List.copyOf(tolerations);
    }
}
