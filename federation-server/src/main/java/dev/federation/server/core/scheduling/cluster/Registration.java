package dev.federation.server.core.scheduling.cluster;

import dev.federation.api.facts.Taint;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the fleet's admin has set for a member.
 *
 * @param weight the cluster's share where replicas are divided among clusters
 */
public record Registration(
        String name,
        Map<String, String> labels,
        List<Taint> taints,
        boolean cordoned,
        int weight,
        List<NodePool> scalableNodes) {
    /** Every cluster carries this label, with its name as the value. */
    public static final String NAME_LABEL = "federation.dev/cluster";

    public Registration {
        Map<String, String> named = new TreeMap<>(labels);
        named.put(NAME_LABEL, name);
        labels = Collections.unmodifiableMap(named);
        taints = List.copyOf(taints);
        scalableNodes = List.copyOf(scalableNodes);
    }

    public static Registration plain(String name) {
        return new Registration(name, Map.of(), List.of(), false, 1, List.of());
    }

    public Registration underCordon() {
        return new Registration(name, labels, taints, true, weight, scalableNodes);
    }
}
