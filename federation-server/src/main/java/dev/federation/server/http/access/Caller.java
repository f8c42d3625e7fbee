package dev.federation.server.http.access;

import java.security.Principal;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import reactor.core.publisher.Mono;

/**
 * The holder of a valid token.
 *
 * @param subject the caller's name, as approvals and the audit trail record it
 * @param namespaces as the token names them; ask {@link #seesAllNamespaces()} first
 * @param cluster the cluster that an agent speaks for; null for the other roles
 * @param expiresAt null if the token never expires
 */
public record Caller(
        String subject,
        Role role,
        Set<String> namespaces,
        @Nullable String cluster,
        @Nullable Instant expiresAt) {
    static final String ALL_NAMESPACES = "*";

    static String subjectOfToken(String id) {
        return "token " + id;
    }

    /** The caller behind {@code exchange.getPrincipal()}, or behind a WebSocket handshake's principal. */
    public static Mono<Caller> of(Mono<? extends Principal> principal) {
        return principal
                .ofType(Authentication.class)
                .mapNotNull(Authentication::getPrincipal)
                .ofType(Caller.class);
    }

    public boolean seesAllNamespaces() {
        return role == Role.ADMIN || namespaces.contains(ALL_NAMESPACES);
    }

    public boolean sees(String namespace) {
        return seesAllNamespaces() || namespaces.contains(namespace);
    }
}
