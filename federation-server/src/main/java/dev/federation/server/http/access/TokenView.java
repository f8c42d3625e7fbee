package dev.federation.server.http.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** @param token the secret, which only the reply to its issue has */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
record TokenView(
        String id,
        @Nullable String token,
        Role role,
        List<String> namespaces,
        @Nullable String cluster,
        Instant createdAt,
        @Nullable Instant expiresAt) {

    /** Leaves out the secret, since Spring logs replies at debug level. */
    @Override
    public String toString() {
        return "token " + id;
    }
}
