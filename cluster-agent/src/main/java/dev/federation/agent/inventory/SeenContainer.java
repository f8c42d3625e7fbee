package dev.federation.agent.inventory;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A container that has started at least once, and so has a log. */
public record SeenContainer(String name, boolean init, int restarts, State state) {
    public enum State {
        RUNNING,
        ENDED,
        /** It has ended, and waits to be started again. */
        BACKING_OFF
    }

    /** Init containers first. */
    static List<SeenContainer> allOf(JsonNode podStatus) {
        return Stream.concat(
                        started(podStatus.path("initContainerStatuses"), true),
                        started(podStatus.path("containerStatuses"), false))
                .toList();
    }

    private static Stream<SeenContainer> started(JsonNode statuses, boolean init) {
        return statuses.valueStream()
                .flatMap(status -> state(status)
                        .map(state -> new SeenContainer(
                                status.path("name").stringValue(""),
                                init,
                                status.path("restartCount").intValue(0),
                                state))
                        .stream());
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
