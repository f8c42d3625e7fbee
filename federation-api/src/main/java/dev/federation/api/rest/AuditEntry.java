package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One request in the audit trail.
 *
 * @param role null for a check's callback, which has none
 * @param address of the connection's peer, which may be a load balancer
 * @param path with its query if the request was done
 * @param name of the object that it was about, also if the server chose it
 * @param status of the reply, unless the request was done or got none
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
