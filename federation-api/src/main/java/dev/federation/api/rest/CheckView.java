package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One check of a workload's latest revision.
 *
 * @param message the latest message from whoever answers the check
 * @param answeredBy null, like {@code answeredAt}, while the check is pending
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record CheckView(
        String name,
        CheckType type,
        boolean required,
        CheckOutcome outcome,
        @Nullable String message,
        @Nullable String answeredBy,
        @Nullable Instant answeredAt) {}
