package dev.federation.api.client;

import dev.federation.api.facts.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Nodes of one shape that a member's autoscaler can add. The server fills in what is null.
 *
 * @param labels every node of the pool has them, which is how those that exist are counted
 * @param allocatable of one node, as Kubernetes quantities
 * @param count the most that the pool can have, those that exist included
 * @param readyWithin how long a new one may take to come, as in {@code 10m}
 */
public record NodePoolRequest(
        @Nullable String name,
        Map<String, String> labels,
        List<Taint> taints,
        Map<String, String> allocatable,
        int count,
        @Nullable String readyWithin) {}
