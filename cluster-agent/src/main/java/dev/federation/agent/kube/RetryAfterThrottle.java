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
 * Obeys an API server that answers 429: no call of the refused kind is made until the time that it names has passed.
 * Other calls go on, since a watch cache that is not ready refuses only the lists and watches of its own resource.
 *
 * <p>A kind of call is named as by {@link ApiPaths#kindOfCall}.
 */
final class RetryAfterThrottle {
    static final int TOO_MANY_REQUESTS = 429;

    /** A patience that outlasts the longest {@code Retry-After} of an API server, which is about 30 s. */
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

    /** Takes in a 429, whose header is a number of seconds, or else is ignored. */
    void refused(String kind, @Nullable String retryAfter) {
        long seconds = retryAfter != null && retryAfter.matches("\\d{1,9}") ? Long.parseLong(retryAfter) : 0;
        long wait = Math.max(SHORTEST_WAIT.toSeconds(), Math.min(seconds, LONGEST_WAIT.toSeconds()));
        long until = nanoTime.getAsLong() + TimeUnit.SECONDS.toNanos(wait);
        quietUntil.merge(kind, until, (one, other) -> one - other > 0 ? one : other);
    }

    /** Waits its turn, and tries again while it is refused. It fails as soon as a wait would outlast its patience. */
    <T> T read(String kind, Duration patience, Supplier<T> call) {
        long giveUpAt = nanoTime.getAsLong() + patience.toNanos();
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

    /** A write never waits, since its order may not stand afterwards. Its caller tries again. */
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
