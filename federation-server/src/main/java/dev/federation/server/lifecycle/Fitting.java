package dev.federation.server.lifecycle;

import dev.federation.api.label.LabelSelector;
import dev.federation.server.scheduling.fleet.Cut;
import java.time.Duration;
import java.util.Map;

/**
 * How a revision was fitted to one cluster.
 *
 * @param pinned by runnable id, the node labels that service affinity requires
 * @param scaleUp how long the nodes may take that it counts on; zero if all of them exist
 */
public record Fitting(Cut cut, Map<String, LabelSelector> pinned, Duration scaleUp) {
    Fitting pinnedTo(Map<String, LabelSelector> pins) {
        return new Fitting(cut, pins, scaleUp);
    }

    Fitting waitingAtLeast(Duration time) {
        return time.compareTo(scaleUp) > 0 ? new Fitting(cut, pinned, time) : this;
    }
}
