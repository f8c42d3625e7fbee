package dev.federation.server.feature.workload.submit;

import dev.federation.server.http.problem.ApiProblem;
import java.util.Optional;
import org.springframework.web.server.ServerWebExchange;

/** Reads the header that tells a retry from a second request. */
final class IdempotencyKey {
    private static final String HEADER = "Idempotency-Key";
    private static final int LONGEST = 255;

    private IdempotencyKey() {}

    static Optional<String> of(ServerWebExchange exchange) {
        String key = exchange.getRequest().getHeaders().getFirst(HEADER);
        if (key != null && (key.isBlank() || key.length() > LONGEST)) {
            throw ApiProblem.unprocessable(HEADER + " must have 1 to " + LONGEST + " characters");
        }
        return Optional.ofNullable(key);
    }
}
