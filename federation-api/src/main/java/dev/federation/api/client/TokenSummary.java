package dev.federation.api.client;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A token as it is listed, without its secret. */
public record TokenSummary(
        String id,
        String role,
        List<String> namespaces,
        @Nullable String cluster,
        Instant createdAt,
        @Nullable Instant expiresAt) {}
