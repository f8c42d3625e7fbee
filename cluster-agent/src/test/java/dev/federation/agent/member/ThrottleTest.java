package dev.federation.agent.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private Duration now = Duration.ZERO;
    private final Throttle throttle = new Throttle(() -> now.toNanos(), pause -> now = now.plus(pause));
    private final AtomicInteger calls = new AtomicInteger();

    @Test
    void aReadWaitsAsLongAsItIsToldAndThenSucceeds() {
        assertThat(throttle.read(() -> calls.incrementAndGet() == 1 ? refuse("8") : "read"))
                .isEqualTo("read");

        assertThat(now).isBetween(Duration.ofSeconds(8), Duration.ofSeconds(10));
    }

    @Test
    void aReadThatIsAlwaysRefusedFailsWhenItsPatienceEnds() {
        assertThatThrownBy(() -> throttle.read(() -> {
                    calls.incrementAndGet();
                    return refuse("soon");
                }))
                .hasMessageContaining("429");

        assertThat(calls.get()).isBetween(16, 21);
    }

    @Test
    void nothingIsSentDuringALongWaitWhichLastsAMinuteAtMost() {
        throttle.refused("86400");

        assertThatThrownBy(() -> throttle.read(calls::incrementAndGet)).hasMessageContaining("429");
        now = Duration.ofSeconds(59);
        assertThatThrownBy(() -> throttle.write(calls::incrementAndGet)).hasMessageContaining("429");
        now = Duration.ofSeconds(60);
        assertThat(throttle.write(calls::incrementAndGet)).isOne();
    }

    private String refuse(String retryAfter) {
        throttle.refused(retryAfter);
        throw new MemberException(429, "", "busy");
    }
}
