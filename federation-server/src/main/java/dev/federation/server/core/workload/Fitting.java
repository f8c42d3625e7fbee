package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.quota.PodCost;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import java.time.Duration;
import java.util.Map;

/**
 * How a revision was fitted to one cluster.
 *
 * @param pinned by runnable id, the node labels that service affinity requires
 * @param scaleUp how long the nodes may take that it counts on; zero if all of them exist
 * @param earlierCosts by runnable id, what was charged before this update, for as long as earlier revisions can make
 * pods
 */
public record Fitting(
        ClusterOverrides cut, Map<String, LabelSelector> pinned, Duration scaleUp, Map<String, PodCost> earlierCosts) {
    public Fitting {
        earlierCosts = requireNonNullElse(earlierCosts, Map.of());
    }

    Fitting with(ClusterOverrides changed) {
        return new Fitting(changed, pinned, scaleUp, earlierCosts);
    }

    Fitting pinnedTo(Map<String, LabelSelector> pins) {
        return new Fitting(cut, pins, scaleUp, earlierCosts);
    }

    Fitting waitingAtLeast(Duration time) {
        return time.compareTo(scaleUp) > 0 ? new Fitting(cut, pinned, time, earlierCosts) : this;
    }

    Fitting withoutEarlierCosts() {
        return new Fitting(cut, pinned, scaleUp, Map.of());
    }
}
