package dev.federation.api.client;

import dev.federation.api.facts.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pool of identical nodes that a member's autoscaler can add. The server gives null fields their defaults.
 *
 * @param labels labels that every node of the pool has; the server counts the pool's existing nodes by them
 * @param allocatable the resources of one node, as Kubernetes quantities
 * @param count the most nodes that the pool can have, including existing ones
 * @param readyWithin how long a new node may take to become ready, as in {@code 10m}
 */
public record NodePoolRequest(
        @Nullable String name,
        Map<String, String> labels,
        List<Taint> taints,
        Map<String, String> allocatable,
        int count,
        @Nullable String readyWithin) {}
