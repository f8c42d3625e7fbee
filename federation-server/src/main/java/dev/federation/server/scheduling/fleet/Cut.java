package dev.federation.server.scheduling.fleet;

import java.util.List;
import java.util.Map;

/**
 * How one cluster's copy of a bundle differs from what was written.
 *
 * @param overrides the indexes of those that apply there
 * @param replicas by runnable id: the cluster's share of a divided one, or what an autoscaler has made of one
 */
public record Cut(List<Integer> overrides, Map<String, Integer> replicas) {
    public static final Cut WHOLE = new Cut(List.of(), Map.of());

    public Cut {
        replicas = Map.copyOf(replicas);
    }
}
