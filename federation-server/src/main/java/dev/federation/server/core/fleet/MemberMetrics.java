package dev.federation.server.core.fleet;

import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import java.time.Duration;

/**
 * The values of a member's gauges.
 *
 * @param snapshotAge since an agent last confirmed the snapshot; zero if none ever has
 * @param leaving how many workloads are being evicted from it
 * @param keepsRoom whether room that frees there is kept for a workload that has waited long
 * @param used by bound pods and holds together
 */
public record MemberMetrics(
        String cluster,
        ClusterState state,
        boolean connected,
        boolean cordoned,
        Duration snapshotAge,
        int nodes,
        int workloads,
        int leaving,
        boolean keepsRoom,
        Resources allocatable,
        Resources used,
        Resources held) {}
