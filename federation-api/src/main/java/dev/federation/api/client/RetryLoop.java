package dev.federation.api.client;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Retries one call or stream with exponential backoff while the server is unavailable. */
final class RetryLoop {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final int MOST_DOUBLINGS = 4;
    private static final Duration SHORTEST_PROXY_TIMEOUT = Duration.ofSeconds(1);

    private final Retries retries;
    private int failures;
    private long startNanos;
    private boolean reached;
    private boolean outageReported;

    RetryLoop(Retries retries) {
        this.retries = retries;
    }

    /**
     * Whether a stream or long poll that was opened at this time has lasted long enough for a load balancer's time
     * limit to have ended it. That does not count as an outage, unless the next request fails too.
     */
    static boolean mayBeCutByProxy(long openedAtNanos) {
        return System.nanoTime() - openedAtNanos >= SHORTEST_PROXY_TIMEOUT.toNanos()
                && !Thread.currentThread().isInterrupted();
    }

    /** The call must be safe to repeat. */
    <T> T call(Supplier<T> call) {
        while (true) {
            try {
                return call.get();
            } catch (FederationException failure) {
                pauseOrThrow(failure);
            }
        }
    }

    /** Sleeps until the next try. Throws the failure instead if it is permanent, or the time for retries is used up. */
    void pauseOrThrow(FederationException failure) {
        if (failures == 0) {
            startNanos = System.nanoTime();
        }
        reached |= !failure.isUnconnected();
        Duration patience = reached ? retries.patience() : retries.patienceToConnect();
        if (!failure.isTemporary()
                || Thread.currentThread().isInterrupted()
                || Duration.ofNanos(System.nanoTime() - startNanos).compareTo(patience) >= 0) {
            throw failure;
        }
        // Report no outage while the shorter limit for connecting applies, because the URL may just be wrong.
        if (!outageReported && patience.equals(retries.patience())) {
            outageReported = true;
            retries.onOutage().accept(failure);
        }
        long pauseNanos = FIRST_PAUSE.toNanos() << Math.min(failures++, MOST_DOUBLINGS);
        // Jitter keeps all clients from reaching a restarted server at the same moment.
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(pauseNanos / 2, pauseNanos));
    }

    /** Whether a try that failed may have taken effect. */
    boolean hasReachedTheServer() {
        return reached;
    }

    /** Call when the server has answered, so that the next failure starts a new outage. */
    void reset() {
        failures = 0;
        reached = true;
        outageReported = false;
    }
}
