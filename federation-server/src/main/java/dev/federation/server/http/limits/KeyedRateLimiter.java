package dev.federation.server.http.limits;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.time.Duration;

/** A {@link RateLimiter} for each name that has been active lately. */
public final class KeyedRateLimiter {
    private static final int MAX_NAMES = 5_000;

    private final LoadingCache<String, RateLimiter> byName;

    public KeyedRateLimiter(long perSecond, long burst) {
        byName = Caffeine.newBuilder()
                .maximumSize(MAX_NAMES)
                .expireAfterAccess(Duration.ofMinutes(5))
                .build(name -> new RateLimiter(perSecond, burst, System.nanoTime()));
    }

    public RateLimiter of(String name) {
        return byName.get(name);
    }
}
