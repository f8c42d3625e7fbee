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

/** Where a queued revision goes, or why no cluster can take it. */
public sealed interface Decision {
    /** The clusters that get the revision now. */
    default List<Chosen> chosen() {
        return List.of();
    }

    /**
     * The revision goes to this cluster. The fit names a node for each pod.
     *
     * @param request what was asked of this cluster
     * @param scaleUp how long the autoscaler may take to add the nodes that the fit needs; zero if they all exist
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
     * The next step of a duplicated or divided bundle.
     *
     * @param picked the clusters that have used their turn in the round robin, the most recent last
     * @param displaced the clusters whose copies are to be removed once the other copies are available
     */
    record Step(List<Chosen> chosen, List<Cluster> picked, List<String> displaced) implements Decision {}

    /** The namespace's quota does not allow the revision, whether or not a cluster has room. */
    record OverQuota(String why) implements Decision {}

    /**
     * No cluster can take the revision or, for a duplicated or divided bundle, no further cluster can.
     *
     * @param rejections by cluster name
     * @param shortfall a message that says which replicas of a divided bundle have no cluster
     * @param shares by cluster name, how many of that bundle's other replicas the cluster would get
     */
    record Unschedulable(
            Map<String, Rejection> rejections, @Nullable String shortfall, Map<String, Integer> shares)
            implements Decision {
        public Unschedulable(Map<String, Rejection> rejections, @Nullable String shortfall) {
            this(rejections, shortfall, Map.of());
        }

        /** Combines two results. For each cluster it keeps the rejection whose cause is easier to remove. */
        public Unschedulable mergedWith(Unschedulable other) {
            Map<String, Rejection> both = new HashMap<>(rejections);
            other.rejections.forEach((cluster, why) ->
                    both.merge(cluster, why, BinaryOperator.minBy(Comparator.comparing(Rejection::cause))));
            return new Unschedulable(both, shortfall);
        }

        /** The names of the filters that objected, repeated once for each cluster in which they did. */
        public List<String> filters() {
            return rejections.values().stream()
                    .flatMap(rejection ->
                            rejection.reasons().stream().map(Reason::filter).distinct())
                    .toList();
        }
    }
}
