package dev.federation.api.rest;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A namespace, over the whole fleet.
 *
 * @param quota the most that its placed pods may request, as Kubernetes quantities; other resources have no limit
 * @param weight its share of the fleet, beside other namespaces that are waiting for room
 * @param clusterSelector the clusters that its work may go to; absent if that is all of them
 * @param usage what counts against its quota: the pods that its placed workloads have or may make. It names every
 * resource of the quota
 * @param waiting how many of its workloads are in the queue
 */
public record NamespaceView(
        String name,
        Map<String, String> quota,
        int weight,
        @Nullable SelectorView clusterSelector,
        Map<String, String> usage,
        int waiting) {}
