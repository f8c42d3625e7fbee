package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.cluster.NodePool;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Nodes that a cluster can add. */
public record StoredNodePool(
        String name,
        Map<String, String> labels,
        List<StoredTaint> taints,
        Map<String, Long> allocatable,
        int count,
        Duration readyWithin) {

    /** The column {@code cluster.scalable_nodes}. */
    public static String write(List<NodePool> pools) {
        return StoredJson.MAPPER.writeValueAsString(map(pools, StoredNodePool::of));
    }

    public static List<NodePool> read(String text) {
        return map(List.of(StoredJson.MAPPER.readValue(text, StoredNodePool[].class)), StoredNodePool::toDomain);
    }

    private static StoredNodePool of(NodePool pool) {
        return new StoredNodePool(
                pool.name(),
                pool.labels(),
                map(pool.taints(), StoredTaint::of),
                pool.allocatable().amounts(),
                pool.count(),
                pool.readyWithin());
    }

    private NodePool toDomain() {
        return new NodePool(
                name, labels, map(taints, StoredTaint::toDomain), new Resources(allocatable), count, readyWithin);
    }
}
