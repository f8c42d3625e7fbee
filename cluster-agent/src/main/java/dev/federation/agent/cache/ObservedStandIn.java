package dev.federation.agent.cache;

import dev.federation.api.facts.Marks;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A pod that holds room for a real one. It carries all that a restarted agent needs in order to release it in time.
 *
 * @param runnable the {@code ObjectRef.id()} of the runnable that it stands in for
 * @param peers how many stand-ins that runnable should have
 * @param node where it holds room; null if it is unbound, finished or terminating
 * @param boundAt by the cluster's clock; its creation time if it has no PodScheduled condition
 * @param releaseBy when to delete it, by the agent's clock, unless the attempt is reserved or allowed first
 */
public record ObservedStandIn(
        ObservedMetadata metadata,
        String runnable,
        int peers,
        int priority,
        @Nullable String node,
        Instant boundAt,
        Instant releaseBy,
        @Nullable StatusCause problem)
        implements ObservedObject {
    public static boolean isStandIn(JsonNode pod) {
        return pod.at("/metadata/labels").has(Marks.STAND_IN);
    }

    public static ObservedStandIn of(JsonNode object) {
        ObservedPod pod = ObservedPod.of(object);
        JsonNode annotations = object.at("/metadata/annotations");
        Instant createdAt = time(object.at("/metadata/creationTimestamp")).orElse(Instant.EPOCH);
        Instant boundAt = object.at("/status/conditions")
                .valueStream()
                .filter(condition -> condition.path("type").stringValue("").equals("PodScheduled"))
                .findFirst()
                .flatMap(condition -> time(condition.path("lastTransitionTime")))
                .orElse(createdAt);
        return new ObservedStandIn(
                pod.metadata(),
                pod.runnable(),
                annotations.path(Marks.STAND_INS).asInt(1),
                object.at("/spec/priority").intValue(0),
                pod.finished() || pod.metadata().terminating() ? null : pod.node(),
                boundAt,
                time(annotations.path(Marks.RELEASE_BY)).orElse(createdAt),
                pod.problem());
    }

    public boolean holdsRoom() {
        return node != null;
    }

    private static Optional<Instant> time(JsonNode text) {
        try {
            return Optional.of(Instant.parse(text.stringValue("")));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
