package dev.federation.agent.reconcile.shared;

import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.cache.CompanionWatches;
import dev.federation.agent.link.Outbox;
import dev.federation.agent.loop.AgentLoop;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What the reconcilers of all attempts share.
 *
 * @param inSync whether the server has sent all orders and the watches work; passes start only then
 * @param countRepair called for each object that was put back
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
