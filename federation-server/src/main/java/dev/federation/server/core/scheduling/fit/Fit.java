package dev.federation.server.core.scheduling.fit;

import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.rest.Reason;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether all the pods of a bundle fit in a cluster at once. Pod sets are given by {@link PodSet#id()}. */
public sealed interface Fit {
    /**
     * All the pods fit.
     *
     * @param nodes by pod set, one node for each pod
     * @param pinned by pod set, the node labels that service affinity requires; only where it requires some
     */
    record Fits(Map<String, List<String>> nodes, Map<String, LabelSelector> pinned) implements Fit {
        public Stream<String> allNodes() {
            return nodes.values().stream().flatMap(List::stream);
        }
    }

    /**
     * A pod finds no node.
     *
     * @param pods the set that the pod belongs to
     * @param fitted how many pods of that set did find a node
     * @param reasons empty unless they were asked for
     */
    record NoFit(PodSet pods, int fitted, List<Reason> reasons) implements Fit {}

    /**
     * The API server would refuse the pods, or the room is kept for another workload.
     *
     * @param pods the set that is refused; null if the reason is about all sets together
     */
    record Refused(@Nullable PodSet pods, Reason reason) implements Fit {}
}
