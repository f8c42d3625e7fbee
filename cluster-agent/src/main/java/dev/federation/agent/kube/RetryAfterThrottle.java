package dev.federation.agent.kube;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Obeys an API server that answers 429: no call of the refused kind is made until its {@code Retry-After} has passed.
 * Other calls go on, since a watch cache that is not ready refuses only the lists and watches of its own resource.
 *
 * <p>{@link ApiPaths#kindOfCall} defines the kinds of call.
 */
final class RetryAfterThrottle {
    static final int TOO_MANY_REQUESTS = 429;

    /** Longer than the longest {@code Retry-After} of an API server, which is about 30 s. */
    static final Duration ONE_LONG_WAIT = Duration.ofSeconds(45);

    private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    private final LongSupplier nanoTime;
    private final Consumer<Duration> pause;
    private final Map<String, Long> quietUntil = new ConcurrentHashMap<>();

    RetryAfterThrottle(LongSupplier nanoTime, Consumer<Duration> pause) {
        this.nanoTime = nanoTime;
        this.pause = pause;
    }

    /** Records a 429. A {@code Retry-After} that is not a number of seconds is ignored. */
    void refused(String kind, @Nullable String retryAfter) {
        long seconds = retryAfter != null && retryAfter.matches("\\d{1,9}") ? Long.parseLong(retryAfter) : 0;
        long wait = Math.max(SHORTEST_WAIT.toSeconds(), Math.min(seconds, LONGEST_WAIT.toSeconds()));
        long until = nanoTime.getAsLong() + TimeUnit.SECONDS.toNanos(wait);
        quietUntil.merge(kind, until, (one, other) -> one - other > 0 ? one : other);
    }

    /**
     * Makes the call once it is allowed, and retries after each 429. Fails as soon as the total wait would exceed
     * {@code maxThrottleWait}.
     */
    <T> T read(String kind, Duration maxThrottleWait, Supplier<T> call) {
        long giveUpAt = nanoTime.getAsLong() + maxThrottleWait.toNanos();
        while (true) {
            long quiet = quietNanos(kind);
            if (quiet > 0) {
                if (nanoTime.getAsLong() + quiet - giveUpAt > 0) {
                    throw busy(kind);
                }
                // Up to a quarter more, so that the calls that waited do not all come back at once.
                pause.accept(
                        Duration.ofNanos(quiet + ThreadLocalRandom.current().nextLong(quiet / 4 + 1)));
            }
            try {
                return call.get();
            } catch (KubeApiException e) {
                if (e.code() != TOO_MANY_REQUESTS) {
                    throw e;
                }
            }
        }
    }

    /** Fails at once if throttled, because the write's order could be replaced during a wait. The caller retries. */
    <T> T write(String kind, Supplier<T> call) {
        if (quietNanos(kind) > 0) {
            throw busy(kind);
        }
        return call.get();
    }

    private long quietNanos(String kind) {
        Long until = quietUntil.get(kind);
        return until == null ? 0 : until - nanoTime.getAsLong();
    }

    private static KubeApiException busy(String kind) {
        return new KubeApiException(
                TOO_MANY_REQUESTS,
                "TooManyRequests",
                "the API server has too many requests (429), and asks to wait with the call to " + kind);
    }
}
