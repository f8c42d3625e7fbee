package dev.federation.server.http.limits;

import java.time.Duration;

/** A token bucket, which fills at a fixed rate up to a burst. Times are those of {@link System#nanoTime}. */
public final class RateLimiter {
    private static final double NANOS_PER_SECOND = 1e9;

    private final double perNano;
    private final double burst;
    private double saved;
    private long atNanos;

    public RateLimiter(long perSecond, long burst, long nowNanos) {
        this.perNano = perSecond / NANOS_PER_SECOND;
        this.burst = (double) burst;
        this.saved = (double) burst;
        this.atNanos = nowNanos;
    }

    /** Takes one permit if one is available. A refusal takes nothing. */
    public synchronized boolean tryTake(long nowNanos) {
        refill(nowNanos);
        if (saved < 1) {
            return false;
        }
        saved--;
        return true;
    }

    /** Takes the amount, on credit if need be. Returns how long it is until the debt is paid. */
    public synchronized Duration take(long amount, long nowNanos) {
        refill(nowNanos);
        saved -= (double) amount;
        return saved >= 0 ? Duration.ZERO : Duration.ofNanos(Math.round(-saved / perNano));
    }

    /** Time never goes back here, although threads may arrive in another order than they read the clock in. */
    private void refill(long nowNanos) {
        long passedNanos = Math.max(0, nowNanos - atNanos);
        saved = Math.min(burst, saved + (double) passedNanos * perNano);
        atNanos += passedNanos;
    }
}
