package dev.federation.server.http.access;

import dev.federation.server.http.limits.Tenant;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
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
        new Tenant(subject, null, Set.of(), false).noteIn(exchange);
    }

    static void note(Caller caller, ServerWebExchange exchange) {
        exchange.getAttributes().put(ATTRIBUTE, new Identified(caller.subject(), caller.role()));
        boolean privileged = caller.role() == Role.ADMIN || caller.role() == Role.AGENT;
        new Tenant(caller.subject(), signIns(caller), caller.namespaces(), privileged).noteIn(exchange);
    }

    /** A subject reads {@code oidc ISSUER NAME}. Whoever can run a pipeline may choose the name, but not the rights. */
    private static @Nullable String signIns(Caller caller) {
        String[] words = caller.subject().split(" ", 3);
        return words[0].equals("oidc") ? words[1] + " " + caller.role() + new TreeSet<>(caller.namespaces()) : null;
    }
}
