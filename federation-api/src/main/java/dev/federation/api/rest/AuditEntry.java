package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One request in the audit trail.
 *
 * @param role the caller's role; null for a check's callback, which has none
 * @param address the address of the connection's peer, which may be a load balancer
 * @param path the request's path, with its query if the outcome is {@code Done}
 * @param name the name of the object that the request was about, even if the server chose that name
 * @param status the reply's HTTP status; absent if the outcome is {@code Done} or no reply was sent
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AuditEntry(
        Instant time,
        String subject,
        @Nullable String role,
        @Nullable String address,
        String method,
        String path,
        @Nullable String namespace,
        @Nullable String name,
        AuditOutcome outcome,
        @Nullable Integer status) {}
