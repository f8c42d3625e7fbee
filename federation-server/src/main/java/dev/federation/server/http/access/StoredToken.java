package dev.federation.server.http.access;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An issued token's row. Only the hash of its secret is stored. */
@Entity
@Table(name = "token")
class StoredToken {
    @Id
    private String id = "";

    @Column(updatable = false)
    private String secretHash = "";

    @Enumerated(EnumType.STRING)
    private Role role = Role.VIEWER;

    private List<String> namespaces = List.of();
    private @Nullable String cluster;
    private Instant createdAt = Instant.EPOCH;
    private @Nullable Instant expiresAt;

    /** For JPA. */
    StoredToken() {}

    StoredToken(TokenGrant request, String secretHash, Instant now) {
        Duration lifetime = request.expiresIn();
        this.id = UUID.randomUUID().toString();
        this.secretHash = secretHash;
        this.role = request.role();
        this.namespaces = request.namespaces();
        this.cluster = request.cluster();
        this.createdAt = now.truncatedTo(ChronoUnit.MILLIS);
        this.expiresAt = lifetime == null ? null : createdAt.plusMillis(lifetime.toMillis());
    }

    String id() {
        return id;
    }

    Caller caller() {
        return new Caller(Caller.subjectOfToken(id), role, Set.copyOf(namespaces), cluster, expiresAt);
    }

    TokenView view(@Nullable String secret) {
        return new TokenView(id, secret, role, namespaces, cluster, createdAt, expiresAt);
    }
}
