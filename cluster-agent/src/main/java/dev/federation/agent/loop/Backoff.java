package dev.federation.agent.loop;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** Delays that double up to a cap. Each is cut by up to half at random, so that agents do not retry in step. */
public final class Backoff {
    private final long firstMillis;
    private final long capMillis;
    private final RandomGenerator random;
    private long nextMillis;

    public Backoff(Duration first, Duration cap, RandomGenerator random) {
        this.firstMillis = first.toMillis();
        this.capMillis = cap.toMillis();
        this.random = random;
        this.nextMillis = firstMillis;
    }

    public Duration next() {
        long millis = nextMillis;
        nextMillis = Math.min(capMillis, millis * 2);
        return Duration.ofMillis(millis - random.nextLong(millis / 2 + 1));
    }

    public void reset() {
        nextMillis = firstMillis;
    }
}
