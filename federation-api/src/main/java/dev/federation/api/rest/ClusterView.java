package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.federation.api.facts.Taint;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A member cluster.
 *
 * @param scalableNodes the nodes that its autoscaler can add
 * @param allocatable the sum over its nodes, as Kubernetes quantities
 * @param used the requests of bound pods, and of placed pods that are not bound yet
 * @param held the part of {@code used} that is kept for pods that are not bound yet
 * @param workloads how many workloads have objects in the cluster
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ClusterView(
        String name,
        Map<String, String> labels,
        List<Taint> taints,
        boolean cordoned,
        int weight,
        List<NodePoolView> scalableNodes,
        ClusterState state,
        String message,
        int nodes,
        Map<String, String> allocatable,
        Map<String, String> used,
        Map<String, String> held,
        int workloads,
        @Nullable Instant lastSeen,
        @Nullable String agentVersion,
        @Nullable String kubernetesVersion) {}
