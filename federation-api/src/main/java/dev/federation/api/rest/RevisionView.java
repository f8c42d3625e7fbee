package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One revision of a workload.
 *
 * @param rollbackTo the earlier revision whose content it has, if a rollback made it
 * @param manifest its objects, then a Placement with the fields that are not at their defaults. A Secret's values
 *     read {@code (hidden)}
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RevisionView(
        int revision,
        Instant createdAt,
        boolean latest,
        @Nullable Integer rollbackTo,
        Map<String, String> labels,
        List<JsonNode> manifest) {}
