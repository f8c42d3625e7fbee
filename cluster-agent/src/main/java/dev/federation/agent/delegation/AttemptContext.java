package dev.federation.agent.delegation;

import dev.federation.agent.inventory.CompanionWatches;
import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.link.Outbox;
import dev.federation.agent.loop.Loop;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What every attempt works with.
 *
 * @param acting whether the orders are complete and the cluster is in sight
 * @param putBack counts a repair
 */
record AttemptContext(
        Loop loop,
        Workers workers,
        Site site,
        Inventory inventory,
        Outbox outbox,
        AtomicBoolean acting,
        CompanionWatches companions,
        Runnable putBack) {}
