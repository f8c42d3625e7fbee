package dev.federation.server.http.access;

import dev.federation.server.http.limits.Tenant;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/**
 * The authenticated caller of a request, whether or not the request was then allowed. It is kept in the exchange for
 * filters that run outside Spring Security.
 *
 * @param role null for a check's callback, which has none
 */
public record RequestIdentity(String subject, @Nullable Role role) {
    private static final String ATTRIBUTE = RequestIdentity.class.getName();

    public static Optional<RequestIdentity> in(ServerWebExchange exchange) {
        return Optional.ofNullable(exchange.<RequestIdentity>getAttribute(ATTRIBUTE));
    }

    public void storeIn(ServerWebExchange exchange) {
        exchange.getAttributes().put(ATTRIBUTE, this);
        new Tenant(subject, null, Set.of(), false).storeIn(exchange);
    }

    static void store(Caller caller, ServerWebExchange exchange) {
        exchange.getAttributes().put(ATTRIBUTE, new RequestIdentity(caller.subject(), caller.role()));
        boolean privileged = caller.role() == Role.ADMIN || caller.role() == Role.AGENT;
        new Tenant(caller.subject(), oidcGroup(caller), caller.namespaces(), privileged).storeIn(exchange);
    }

    /**
     * Groups OIDC callers by issuer and rights. A subject reads {@code oidc ISSUER NAME}, and whoever can run a
     * pipeline may choose the name, so the name cannot be what is limited.
     */
    private static @Nullable String oidcGroup(Caller caller) {
        String[] words = caller.subject().split(" ", 3);
        return words[0].equals("oidc") ? words[1] + " " + caller.role() + new TreeSet<>(caller.namespaces()) : null;
    }
}
