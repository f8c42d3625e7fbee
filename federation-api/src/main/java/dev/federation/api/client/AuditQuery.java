package dev.federation.api.client;

import dev.federation.api.rest.AuditOutcome;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Which entries of the audit trail to read. A null field does not filter. */
public record AuditQuery(
        @Nullable String subject,
        @Nullable String namespace,
        @Nullable String name,
        @Nullable AuditOutcome outcome,
        @Nullable Instant since) {
    RequestPath path() {
        return RequestPath.of("audit")
                .with("subject", subject)
                .with("namespace", namespace)
                .with("name", name)
                .with("outcome", outcome == null ? null : outcome.toString())
                .with("since", since == null ? null : since.toString());
    }
}
