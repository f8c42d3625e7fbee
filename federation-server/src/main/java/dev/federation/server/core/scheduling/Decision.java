package dev.federation.server.core.scheduling;

import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.fit.Fit;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Where a ticket's revision goes, or why it goes nowhere. */
public sealed interface Decision {
    /** The clusters that are given it now. */
    default List<Chosen> chosen() {
        return List.of();
    }

    /**
     * It goes to this cluster, whose nodes can seat it as in the fit.
     *
     * @param request what was asked of this cluster
     * @param scaleUp how long the nodes may take that the fit counts on; zero if all of them exist
     */
    record Chosen(
            QueuedWorkload workload,
            Cluster cluster,
            PlacementRequest request,
            ClusterOverrides overrides,
            Fit.Fits fit,
            Duration scaleUp)
            implements Decision {
        @Override
        public List<Chosen> chosen() {
            return List.of(this);
        }
    }

    /**
     * The next step of a bundle that is spread.
     *
     * @param picked those that have had their turn in the rotation, the most recent last
     * @param displaced the clusters whose copies are to go, once the others are available
     */
    record Step(List<Chosen> chosen, List<Cluster> picked, List<String> displaced) implements Decision {}

    /** There is room, or may be, but its namespace has had its due. */
    record OverQuota(String why) implements Decision {}

    /**
     * No cluster can take it, or no further one.
     *
     * @param rejections by cluster name
     * @param shortfall which replicas of a divided bundle have no cluster
     * @param shares by cluster name, how many of such a bundle's other replicas each would have
     */
    record Unschedulable(
            Map<String, Rejection> rejections, @Nullable String shortfall, Map<String, Integer> shares)
            implements Decision {
        public Unschedulable(Map<String, Rejection> rejections, @Nullable String shortfall) {
            this(rejections, shortfall, Map.of());
        }

        /** For each cluster, the rejection that less would undo. */
        public Unschedulable mergedWith(Unschedulable other) {
            Map<String, Rejection> both = new HashMap<>(rejections);
            other.rejections.forEach((cluster, why) ->
                    both.merge(cluster, why, BinaryOperator.minBy(Comparator.comparing(Rejection::cause))));
            return new Unschedulable(both, shortfall);
        }

        /** The filters that objected, each once for every cluster in which it did. */
        public List<String> filters() {
            return rejections.values().stream()
                    .flatMap(rejection ->
                            rejection.reasons().stream().map(Reason::filter).distinct())
                    .toList();
        }
    }
}
