package dev.federation.server.core.scheduling.cluster;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.Taint;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.model.ClusterModel;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Nodes of one shape that a member's autoscaler can add.
 *
 * @param labels the labels of every node in the pool, by which its existing nodes are counted
 * @param count the most nodes that the pool can have, including existing ones
 * @param readyWithin how long a new node may take to become ready
 */
public record NodePool(
        String name,
        Map<String, String> labels,
        List<Taint> taints,
        Resources allocatable,
        int count,
        Duration readyWithin) {
    private static final String HOSTNAME = "kubernetes.io/hostname";

    /**
     * The nodes that the pool can still add, up to {@code most}, under names that no real node can have. A node that is
     * known only from its pods may belong to any pool, so every pool counts it until its labels arrive.
     */
    public List<NodeFact> missingFrom(ClusterModel cluster, int most) {
        int present = cluster.nodes().matching(LabelSelector.of(labels)).cardinality() + cluster.awaitedNodes();
        return IntStream.range(0, Math.min(count - present, most))
                .mapToObj(this::node)
                .toList();
    }

    public boolean wouldAdd(String node) {
        return node.startsWith(name + "#");
    }

    private NodeFact node(int index) {
        String node = name + "#" + index;
        Map<String, String> all = new HashMap<>(labels);
        all.put(HOSTNAME, node);
        return new NodeFact(node, all, taints, false, allocatable);
    }
}
