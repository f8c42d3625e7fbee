package dev.federation.server.http.limits;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.time.Duration;

/** A {@link Rate} for each name that has been active lately. */
public final class Rates {
    private static final int MAX_NAMES = 5_000;

    private final LoadingCache<String, Rate> byName;

    public Rates(long perSecond, long burst) {
        byName = Caffeine.newBuilder()
                .maximumSize(MAX_NAMES)
                .expireAfterAccess(Duration.ofMinutes(5))
                .build(name -> new Rate(perSecond, burst, System.nanoTime()));
    }

    public Rate of(String name) {
        return byName.get(name);
    }
}
