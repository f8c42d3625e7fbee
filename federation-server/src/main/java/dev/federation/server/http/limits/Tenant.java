package dev.federation.server.http.limits;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/**
 * The token, OIDC rule and namespaces whose shares a request or workload counts against.
 *
 * @param token the token's subject; null if it counts against no token
 * @param oidcGroup names all the subjects to whom one OIDC issuer gives the same rights; null for other tokens
 * @param privileged whether it may overdraw a pool, as admins and agents may
 */
public record Tenant(@Nullable String token, @Nullable String oidcGroup, Set<String> namespaces, boolean privileged) {
    private static final String ATTRIBUTE = Tenant.class.getName();
    private static final Tenant UNKNOWN = new Tenant("", null, Set.of(), false);

    public static Tenant of(ServerWebExchange exchange) {
        return exchange.getAttributeOrDefault(ATTRIBUTE, UNKNOWN);
    }

    /** For a workload whose submitter is no longer known. */
    public static Tenant ofNamespace(String namespace) {
        return new Tenant(null, null, Set.of(namespace), false);
    }

    public void storeIn(ServerWebExchange exchange) {
        exchange.getAttributes().put(ATTRIBUTE, this);
    }

    /** The tenant for a workload that this caller submits. An admin's workload counts only against its namespace. */
    public Tenant in(String namespace) {
        return privileged
                ? new Tenant(null, null, Set.of(namespace), true)
                : new Tenant(token, oidcGroup, Set.of(namespace), false);
    }
}
