package dev.federation.server.http.limits;

import dev.federation.server.ops.settings.HeapBudget;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.publisher.Mono;

/**
 * The memory that one port's connections hold, apart from requests that a token's limits count. A new connection is
 * never refused. Older ones are closed to make room, so an agent, an admin or a probe always gets in.
 */
final class PortMemory {
    /** A new connection has this long to send its request. Meanwhile later ones wait in the kernel's backlog. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private static final Duration LOOK_AGAIN = Duration.ofMillis(50);

    /** Connections that have sent nothing yet, or a first request whose token is being checked. */
    final ConnectionGroup<MeteredConnection> fresh;

    /** Connections that are between two requests, or have sent half of one. */
    final ConnectionGroup<MeteredConnection> idle;

    /** Connections whose client is not reading its reply. */
    final ConnectionGroup<MeteredConnection> stalled;

    private final Channel listener;
    private final AtomicBoolean paused = new AtomicBoolean();

    PortMemory(Channel listener, HeapBudget budget) {
        this.listener = listener;
        long bytesOfFiles = budget.openFiles() / 10 * MeteredConnection.CONNECTION_BYTES;
        fresh = new ConnectionGroup<>(Math.min(budget.newConnectionBytes(), bytesOfFiles));
        idle = new ConnectionGroup<>(Math.min(budget.idleConnectionBytes(), bytesOfFiles));
        stalled = new ConnectionGroup<>(budget.unsentReplyBytes());
    }

    /** Closes connections until the group is within its budget. To be called after the group has grown. */
    void makeRoom(ConnectionGroup<MeteredConnection> group) {
        boolean isFresh = group.equals(fresh);
        evict(group, isFresh ? GRACE : Duration.ZERO);
        if (isFresh && fresh.isOverfull() && paused.compareAndSet(false, true)) {
            listener.config().setAutoRead(false);
            resumeSoon();
        }
    }

    private void resumeSoon() {
        Mono.delay(LOOK_AGAIN).subscribe(tick -> {
            evict(fresh, GRACE);
            if (fresh.isOverfull() && listener.isOpen()) {
                resumeSoon();
            } else if (listener.isOpen()) {
                listener.config().setAutoRead(true);
                paused.set(false);
            }
        });
    }

    private static void evict(ConnectionGroup<MeteredConnection> group, Duration leastAge) {
        Optional<MeteredConnection> next;
        do {
            next = group.evict(leastAge.toNanos(), System.nanoTime());
            next.ifPresent(connection -> connection.evictFrom(group));
        } while (next.isPresent());
    }
}
