package dev.federation.server.core.workload;

import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.quota.PodCost;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import java.time.Duration;
import java.util.Map;

/**
 * How a revision was fitted to one cluster.
 *
 * @param pinned by pod set id, the node labels that service affinity requires
 * @param scaleUp how long an autoscaler may take to add the nodes that the fit counts on; zero if all of them exist
 * @param earlierCosts by pod set id, the quota charge from before this update, while earlier revisions can make pods
 */
public record Fitting(
        ClusterOverrides overrides,
        Map<String, LabelSelector> pinned,
        Duration scaleUp,
        Map<String, PodCost> earlierCosts) {
    public Fitting waitingAtLeast(Duration time) {
        return time.compareTo(scaleUp) > 0 ? new Fitting(overrides, pinned, time, earlierCosts) : this;
    }

    Fitting with(ClusterOverrides changed) {
        return new Fitting(changed, pinned, scaleUp, earlierCosts);
    }

    Fitting pinnedTo(Map<String, LabelSelector> pins) {
        return new Fitting(overrides, pins, scaleUp, earlierCosts);
    }

    Fitting withoutEarlierCosts() {
        return new Fitting(overrides, pinned, scaleUp, Map.of());
    }
}
