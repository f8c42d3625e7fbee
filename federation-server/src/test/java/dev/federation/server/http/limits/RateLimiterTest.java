package dev.federation.server.http.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateLimiterTest {
    private static final long SECOND = 1_000_000_000L;

    @Test
    void aBurstIsTakenAtOnceAndNoMoreIsEverSaved() {
        RateLimiter rate = new RateLimiter(2, 3, 0);

        assertThat(taken(rate, 0)).isEqualTo(3);
        assertThat(taken(rate, SECOND + 1)).isEqualTo(2);
        assertThat(taken(rate, SECOND / 2)).isZero();
        assertThat(taken(rate, 1000 * SECOND)).isEqualTo(3);
    }

    @Test
    void aDebtIsPaidOffAtTheRate() {
        RateLimiter rate = new RateLimiter(100, 100, 0);

        assertThat(rate.take(100, 0)).isZero();
        assertThat(rate.take(300, 0)).isEqualTo(Duration.ofSeconds(3));
        assertThat(rate.take(100, 2 * SECOND)).isEqualTo(Duration.ofSeconds(2));
    }

    private static long taken(RateLimiter rate, long nowNanos) {
        return IntStream.range(0, 10).filter(i -> rate.tryTake(nowNanos)).count();
    }
}
