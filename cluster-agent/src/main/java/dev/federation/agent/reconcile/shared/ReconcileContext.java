package dev.federation.agent.reconcile.shared;

import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.cache.CompanionWatches;
import dev.federation.agent.link.Outbox;
import dev.federation.agent.loop.AgentLoop;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What every attempt works with.
 *
 * @param inSync whether the orders are complete and the cluster is in sight
 * @param countRepair counts a repair
 */
public record ReconcileContext(
        AgentLoop loop,
        WorkerPool workers,
        MemberCluster cluster,
        ClusterCache cache,
        Outbox outbox,
        AtomicBoolean inSync,
        CompanionWatches companionWatches,
        Runnable countRepair) {}
