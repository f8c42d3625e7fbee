package dev.federation.server.core.scheduling.fit;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.rest.Reason;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether all the pods of a bundle fit in a cluster at once. Runnables are given by {@link ObjectRef#id()}. */
public sealed interface Fit {
    /**
     * They do.
     *
     * @param nodes by runnable, one for each pod
     * @param pinned by runnable, the node labels that service affinity requires; only where it requires some
     */
    record Fits(Map<String, List<String>> nodes, Map<String, LabelSelector> pinned) implements Fit {
        public Stream<String> allNodes() {
            return nodes.values().stream().flatMap(List::stream);
        }
    }

    /**
     * A pod finds no node.
     *
     * @param pods the set that it belongs to
     * @param fitted how many of that set did
     * @param reasons why; empty unless they were asked for
     */
    record NoFit(PodSet pods, int fitted, List<Reason> reasons) implements Fit {}

    /**
     * The API server would not take the pods, or their room is kept for others.
     *
     * @param pods null if it is about all of them together
     */
    record Refused(@Nullable PodSet pods, Reason reason) implements Fit {}
}
