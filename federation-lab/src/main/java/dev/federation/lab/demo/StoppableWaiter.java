package dev.federation.lab.demo;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** All of the demo's waiting, so that a signal can cut it short. */
final class StoppableWaiter {
    private static final Duration POLL = Duration.ofMillis(100);

    private final CountDownLatch ended = new CountDownLatch(1);

    /** The user has asked the demo to stop. */
    static final class Ended extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    void end() {
        ended.countDown();
    }

    void requireNotEnded() {
        pause(Duration.ZERO);
    }

    /** Returns whether the condition came true in time. */
    boolean await(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        Duration delay = Duration.ZERO;
        do {
            pause(delay);
            if (condition.getAsBoolean()) {
                return true;
            }
            delay = POLL;
        } while (System.nanoTime() - start < limit.toNanos());
        return false;
    }

    private void pause(Duration length) {
        try {
            if (ended.await(length.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new Ended();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Ended();
        }
    }
}
