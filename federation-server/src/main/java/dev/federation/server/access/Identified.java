package dev.federation.server.access;

import dev.federation.server.limits.BodyMemory;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/**
 * Who has proved to be behind a request, for filters outside Spring Security's, and whether or not it was allowed.
 *
 * @param role null for a check's callback, which has none
 */
public record Identified(String subject, @Nullable Role role) {
    private static final String ATTRIBUTE = Identified.class.getName();

    public static Optional<Identified> in(ServerWebExchange exchange) {
        return Optional.ofNullable(exchange.<Identified>getAttribute(ATTRIBUTE));
    }

    public void noteIn(ServerWebExchange exchange) {
        exchange.getAttributes().put(ATTRIBUTE, this);
        BodyMemory.chargeTo(subject, exchange);
    }
}
