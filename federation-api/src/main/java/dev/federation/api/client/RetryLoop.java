package dev.federation.api.client;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** The failures in a row of one call or stream, and the pauses between its tries. */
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
     * Whether a stream or a long poll that began then has lasted so long that its end may be a load balancer's limit
     * on requests. That is no outage, unless the next request fails too.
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

    /** Returns when it is time to try again, or throws the failure if that is of no use. */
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
        // What may be a wrong URL is not yet an outage.
        if (!outageReported && patience.equals(retries.patience())) {
            outageReported = true;
            retries.onOutage().accept(failure);
        }
        long pauseNanos = FIRST_PAUSE.toNanos() << Math.min(failures++, MOST_DOUBLINGS);
        // Spread out, so that a restarted server does not meet all its pipelines at once.
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(pauseNanos / 2, pauseNanos));
    }

    /** Whether a try that failed may have taken effect. */
    boolean hasReachedTheServer() {
        return reached;
    }

    /** The server has answered. */
    void reset() {
        failures = 0;
        reached = true;
        outageReported = false;
    }
}
