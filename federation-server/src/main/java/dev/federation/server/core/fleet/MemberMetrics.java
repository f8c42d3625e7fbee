package dev.federation.server.core.fleet;

import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import java.time.Duration;

/**
 * A member in numbers.
 *
 * @param snapshotAge since its agent last vouched for the snapshot; zero if none ever has
 * @param leaving the workloads whose attempts there are to go, once others have taken their place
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
