package dev.federation.server.store.formats;

import dev.federation.server.core.scheduling.request.ClusterOverrides;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** How one cluster's copy differs from the bundle. */
record StoredOverrides(
        List<Integer> overrides, Map<String, Integer> replicas, Set<String> omitted, Set<String> oneRunAtATime) {

    static StoredOverrides of(ClusterOverrides cluster) {
        return new StoredOverrides(
                cluster.overrides(),
                cluster.replicas(),
                new TreeSet<>(cluster.omitted()),
                new TreeSet<>(cluster.oneRunAtATime()));
    }

    ClusterOverrides toDomain() {
        return new ClusterOverrides(overrides, replicas, omitted, oneRunAtATime);
    }
}
