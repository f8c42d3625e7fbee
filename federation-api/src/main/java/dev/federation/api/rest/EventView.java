package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Something that happened to a workload. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record EventView(
        Instant time,
        String reason,
        String message,
        @Nullable String cluster) {}
