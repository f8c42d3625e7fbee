package dev.federation.api.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** One of the answers to a {@link Request}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface Reply {
    /** There is no answer for now. The request stays open, and another reply follows when that changes. */
    record Unavailable(String why) implements Reply {}

    /** The object's {@code status.preDeploymentEvaluationStatus}, which is empty if it has none yet. */
    record KeptnStatus(String evaluation) implements Reply {}
}
