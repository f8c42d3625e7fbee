package dev.federation.agent.cache;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Reads Kubernetes' timestamps, most of which have whole seconds only. */
public final class KubeTimestamps {
    private KubeTimestamps() {}

    /** Empty if the field is missing or is not a timestamp. */
    public static Optional<Instant> of(JsonNode field) {
        try {
            return field.isString() ? Optional.of(Instant.parse(field.stringValue())) : Optional.empty();
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    /** Since when the condition of this type has been true. */
    public static Optional<Instant> ofCondition(JsonNode status, String type) {
        return StatusCause.condition(status, type, true).flatMap(condition -> of(condition.path("lastTransitionTime")));
    }
}
