package dev.federation.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.server.problem.ApiProblem;
import dev.federation.server.settings.LimitSettings;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.server.MockServerWebExchange;
import reactor.core.publisher.Mono;

class TokenLimitsTest {
    private final TokenLimits limits = new TokenLimits(new LimitSettings(1, 1, 1, 1, 1, 1, 1, 1, 1));

    @Test
    void aTokenPastItsRateIsRefusedButNoOtherAndNeverAtTheExtender() {
        assertThatThrownBy(() -> IntStream.range(0, 100).forEach(i -> call("hasty", "/api/v1/clusters")))
                .isInstanceOfSatisfying(
                        ApiProblem.class,
                        problem -> assertThat(problem.status().value()).isEqualTo(429))
                .hasMessageContaining("federation.limits.requests-per-second");

        assertThat(call("calm", "/api/v1/clusters")).isTrue();
        assertThat(call("hasty", "/api/v1/extender/filter")).isTrue();
    }

    private boolean call(String subject, String path) {
        MockServerWebExchange exchange = MockServerWebExchange.from(MockServerHttpRequest.get(path));
        new Identified(subject, Role.ADMIN).noteIn(exchange);
        AtomicBoolean served = new AtomicBoolean();
        limits.filter(exchange, passed -> Mono.fromRunnable(() -> served.set(true)))
                .block();
        return served.get();
    }
}
