package dev.federation.agent.cache;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A container that has started at least once, and so has a log.
 *
 * @param startedAt when its latest run started, by the node's clock
 * @param previousStartedAt when the run before that started
 */
public record ObservedContainer(
        String name,
        boolean init,
        int restarts,
        State state,
        @Nullable Instant startedAt,
        @Nullable Instant previousStartedAt) {
    public enum State {
        RUNNING,
        ENDED,
        /** It has ended, and waits to be started again. */
        BACKING_OFF
    }

    /** The pod's containers that have started, with init containers first. */
    static List<ObservedContainer> allOf(JsonNode podStatus) {
        return Stream.concat(
                        started(podStatus.path("initContainerStatuses"), true),
                        started(podStatus.path("containerStatuses"), false))
                .toList();
    }

    private static Stream<ObservedContainer> started(JsonNode statuses, boolean init) {
        return statuses.valueStream().flatMap(status -> state(status).map(state -> of(status, init, state)).stream());
    }

    private static ObservedContainer of(JsonNode status, boolean init, State state) {
        Instant last =
                KubeTimestamps.of(status.at("/lastState/terminated/startedAt")).orElse(null);
        Instant current = KubeTimestamps.of(status.at(state == State.RUNNING ? "/state/running" : "/state/terminated")
                        .path("startedAt"))
                .orElse(null);
        return new ObservedContainer(
                status.path("name").stringValue(""),
                init,
                status.path("restartCount").intValue(0),
                state,
                state == State.BACKING_OFF ? last : current,
                state == State.BACKING_OFF ? null : last);
    }

    private static Optional<State> state(JsonNode status) {
        if (status.path("state").has("running")) {
            return Optional.of(State.RUNNING);
        }
        if (status.path("state").has("terminated")) {
            return Optional.of(State.ENDED);
        }
        return status.path("lastState").has("terminated") ? Optional.of(State.BACKING_OFF) : Optional.empty();
    }
}
