package dev.federation.api.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An agent's reply to an {@link AgentRequest}. One request can get several replies. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface AgentReply {
    /** There is no answer for now. The request stays open, and another reply follows when that changes. */
    record Unavailable(String why) implements AgentReply {}

    /**
     * The status of a KeptnWorkloadVersion.
     *
     * @param evaluation its {@code status.preDeploymentEvaluationStatus}, or empty if it has none yet
     * @param owner set only if the evaluation is {@code Succeeded}, and never by an agent of release 0.1.0
     */
    record KeptnStatus(String evaluation, @Nullable Owner owner) implements AgentReply {
        public KeptnStatus(String evaluation) {
            this(evaluation, null);
        }

        /**
         * The object that the KeptnWorkloadVersion's {@code resourceReference} names.
         *
         * @param object that object's kind and name
         * @param newer whether that object got its pod template after Keptn's evaluation
         */
        public record Owner(String object, List<String> images, boolean newer) {}
    }

    /** The next lines, and the positions that have changed with them. */
    record Logs(List<LogText> texts, List<LogPosition> positions, Progress progress) implements AgentReply {
        public enum Progress {
            BEHIND,
            /** All that the containers have written so far has been sent. */
            CAUGHT_UP,
            /** Only after {@link ServerMessage.Conclude}: every container's log has been read to its end. */
            COMPLETE
        }
    }

    /**
     * The federation's objects in the cluster.
     *
     * @param unchecked the kinds that the agent may not list. They never include a kind that makes pods
     */
    record Surveyed(List<MarkedObject> objects, List<String> unchecked) implements AgentReply {
        public static final int MAX_OBJECTS = 50_000;
    }

    /** {@code objection} names the first object that could not be deleted, and is null if all were deleted. */
    record StraysRemoved(@Nullable String objection) implements AgentReply {}
}
