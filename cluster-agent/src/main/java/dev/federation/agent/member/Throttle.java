package dev.federation.agent.member;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Obeys an API server that answers 429: no call is made until the time that it names has passed. */
final class Throttle {
    static final int TOO_MANY_REQUESTS = 429;

    private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    /** How long a read is tried again, before its cluster counts as out of sight. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final LongSupplier nanoTime;
    private final Consumer<Duration> pause;
    private final AtomicLong quietUntil;

    Throttle(LongSupplier nanoTime, Consumer<Duration> pause) {
        this.nanoTime = nanoTime;
        this.pause = pause;
        this.quietUntil = new AtomicLong(nanoTime.getAsLong());
    }

    /** Takes in a 429, whose header is a number of seconds, or else is ignored. */
    void refused(@Nullable String retryAfter) {
        long seconds = retryAfter != null && retryAfter.matches("\\d{1,9}") ? Long.parseLong(retryAfter) : 0;
        long wait = Math.max(SHORTEST_WAIT.toSeconds(), Math.min(seconds, LONGEST_WAIT.toSeconds()));
        long until = nanoTime.getAsLong() + TimeUnit.SECONDS.toNanos(wait);
        quietUntil.accumulateAndGet(until, (one, other) -> one - other > 0 ? one : other);
    }

    /** Waits its turn, and tries again while it is refused, for as long as its patience lasts. */
    <T> T read(Supplier<T> call) {
        long giveUpAt = nanoTime.getAsLong() + PATIENCE.toNanos();
        while (true) {
            if (quietUntil.get() - giveUpAt > 0) {
                throw busy();
            }
            long quiet = quietUntil.get() - nanoTime.getAsLong();
            if (quiet > 0) {
                // Up to a quarter more, so that the calls that waited do not all come back at once.
                pause.accept(
                        Duration.ofNanos(quiet + ThreadLocalRandom.current().nextLong(quiet / 4 + 1)));
            }
            try {
                return call.get();
            } catch (MemberException e) {
                if (e.code() != TOO_MANY_REQUESTS) {
                    throw e;
                }
            }
        }
    }

    /** A write never waits, since its order may not stand afterwards. Its caller tries again. */
    <T> T write(Supplier<T> call) {
        if (quietUntil.get() - nanoTime.getAsLong() > 0) {
            throw busy();
        }
        return call.get();
    }

    private static MemberException busy() {
        return new MemberException(
                TOO_MANY_REQUESTS, "TooManyRequests", "the API server has too many requests (429), and asks to wait");
    }
}
