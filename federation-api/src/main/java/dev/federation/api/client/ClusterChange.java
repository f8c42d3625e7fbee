package dev.federation.api.client;

import dev.federation.api.facts.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What to set on a cluster. A null field stays as it is. */
public record ClusterChange(
        @Nullable Map<String, String> labels,
        @Nullable List<Taint> taints,
        @Nullable Boolean cordoned,
        @Nullable Integer weight,
        @Nullable List<NodePoolRequest> scalableNodes) {
    /** Leaves the cluster's scalable nodes unchanged. */
    public ClusterChange(
            @Nullable Map<String, String> labels,
            @Nullable List<Taint> taints,
            @Nullable Boolean cordoned,
            @Nullable Integer weight) {
        this(labels, taints, cordoned, weight, null);
    }

    public static ClusterChange labelled(Map<String, String> labels) {
        return new ClusterChange(labels, null, null, null);
    }
}
