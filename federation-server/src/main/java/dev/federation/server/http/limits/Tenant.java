package dev.federation.server.http.limits;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/**
 * Whose shares something counts against.
 *
 * @param token its subject; null for what counts against no token
 * @param oidcGroup names all the subjects to whom one OIDC issuer gives the same rights; null for other tokens
 * @param privileged whether it may use the reserve, as admins and agents may
 */
public record Tenant(@Nullable String token, @Nullable String oidcGroup, Set<String> namespaces, boolean privileged) {
    private static final String ATTRIBUTE = Tenant.class.getName();
    private static final Tenant UNKNOWN = new Tenant("", null, Set.of(), false);

    public static Tenant of(ServerWebExchange exchange) {
        return exchange.getAttributeOrDefault(ATTRIBUTE, UNKNOWN);
    }

    /** For what is in a namespace, and was put there by nobody who is still known. */
    public static Tenant ofNamespace(String namespace) {
        return new Tenant(null, null, Set.of(namespace), false);
    }

    public void storeIn(ServerWebExchange exchange) {
        exchange.getAttributes().put(ATTRIBUTE, this);
    }

    /** For what this tenant leaves in one namespace. An admin's work counts only against that namespace. */
    public Tenant in(String namespace) {
        return privileged
                ? new Tenant(null, null, Set.of(namespace), true)
                : new Tenant(token, oidcGroup, Set.of(namespace), false);
    }
}
