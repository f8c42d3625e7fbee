package dev.federation.agent.cache;

import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Why something waits or has failed, in Kubernetes' words. */
public record StatusCause(String reason, String message) {
    private static final int LONGEST_MESSAGE = 2000;

    public StatusCause {
        message = message.length() > LONGEST_MESSAGE ? message.substring(0, LONGEST_MESSAGE) + "..." : message;
    }

    /** Reads any JSON object that has a {@code reason} and a {@code message}, such as a condition. */
    public static StatusCause of(JsonNode source) {
        return new StatusCause(
                source.path("reason").stringValue(""), source.path("message").stringValue(""));
    }

    /** Reads the condition of this type. Empty unless the condition's status is {@code value}. */
    public static Optional<StatusCause> ofCondition(JsonNode status, String type, boolean value) {
        return condition(status, type, value).map(StatusCause::of);
    }

    static Optional<JsonNode> condition(JsonNode status, String type, boolean value) {
        return status.path("conditions")
                .valueStream()
                .filter(condition -> condition.path("type").stringValue("").equals(type)
                        && condition.path("status").stringValue("").equals(value ? "True" : "False"))
                .findFirst();
    }
}
