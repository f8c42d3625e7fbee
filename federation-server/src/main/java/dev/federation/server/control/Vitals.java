package dev.federation.server.control;

import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import java.time.Duration;

/**
 * A member in numbers.
 *
 * @param snapshotAge since its agent last vouched for the snapshot; zero if none ever has
 * @param used by bound pods and holds together
 */
public record Vitals(
        String cluster,
        ClusterState state,
        boolean connected,
        boolean cordoned,
        Duration snapshotAge,
        int nodes,
        int workloads,
        Resources allocatable,
        Resources used,
        Resources held) {}
