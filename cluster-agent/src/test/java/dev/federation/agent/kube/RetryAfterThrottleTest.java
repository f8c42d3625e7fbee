package dev.federation.agent.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryAfterThrottleTest {
    private static final String PODS = "list /api/v1/pods";
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private Duration now = Duration.ZERO;
    private final RetryAfterThrottle throttle =
            new RetryAfterThrottle(() -> now.toNanos(), pause -> now = now.plus(pause));
    private final AtomicInteger calls = new AtomicInteger();

    @Test
    void aReadWaitsAsLongAsItIsToldAndThenSucceeds() {
        assertThat(throttle.read(PODS, PATIENCE, () -> calls.incrementAndGet() == 1 ? refuse("8") : "read"))
                .isEqualTo("read");

        assertThat(now).isBetween(Duration.ofSeconds(8), Duration.ofSeconds(10));
    }

    @Test
    void aReadThatIsAlwaysRefusedFailsWhenItsPatienceEnds() {
        assertThatThrownBy(() -> throttle.read(PODS, PATIENCE, () -> {
                    calls.incrementAndGet();
                    return refuse("soon");
                }))
                .hasMessageContaining("429");

        assertThat(calls.get()).isBetween(16, 21);
    }

    @Test
    void nothingIsSentDuringALongWaitWhichLastsAMinuteAtMost() {
        throttle.refused(PODS, "86400");

        assertThatThrownBy(() -> throttle.read(PODS, PATIENCE, calls::incrementAndGet))
                .hasMessageContaining("429");
        now = Duration.ofSeconds(59);
        assertThatThrownBy(() -> throttle.write(PODS, calls::incrementAndGet)).hasMessageContaining("429");
        now = Duration.ofSeconds(60);
        assertThat(throttle.write(PODS, calls::incrementAndGet)).isOne();
    }

    @Test
    void theLongestWaitThatAnApiServerAsksForIsOutlasted() {
        assertThat(throttle.read(
                        PODS,
                        RetryAfterThrottle.ONE_LONG_WAIT,
                        () -> calls.incrementAndGet() == 1 ? refuse("30") : "read"))
                .isEqualTo("read");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET    | /api/v1/pods?labelSelector=&watch=true              | watch /api/v1/pods
            GET    | /api/v1/namespaces/ci/pods?labelSelector=a%2Fb      | list /api/v1/pods
            GET    | /api/v1/namespaces/kube-system                      | get /api/v1/namespaces
            GET    | /api/v1/namespaces?labelSelector=                   | list /api/v1/namespaces
            GET    | /apis/batch/v1/namespaces/ci/jobs/build             | get /apis/batch/v1/jobs
            PATCH  | /api/v1/namespaces/ci/pods/p/status?fieldManager=f  | write /api/v1/pods
            GET    | /apis/batch/v1                                      | get /apis/batch/v1
            """)
    void aKindOfCallIsAVerbAndAResource(String method, String path, String kind) {
        assertThat(ApiPaths.kindOfCall(method, path)).isEqualTo(kind);
    }

    private String refuse(String retryAfter) {
        throttle.refused(PODS, retryAfter);
        throw new KubeApiException(429, "", "busy");
    }
}
