package dev.federation.api.rest;

import java.util.Map;

/**
 * A namespace, over the whole fleet.
 *
 * @param quota the most that its placed pods may request, as Kubernetes quantities; other resources have no limit
 * @param weight its share of the fleet, beside other namespaces that are waiting for room
 * @param usage what the pods of its placed workloads request; it names every resource of the quota
 * @param waiting how many of its workloads are in the queue
 */
public record NamespaceView(
        String name, Map<String, String> quota, int weight, Map<String, String> usage, int waiting) {}
