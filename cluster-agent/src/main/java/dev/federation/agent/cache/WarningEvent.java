package dev.federation.agent.cache;

import dev.federation.api.facts.ObjectRef;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A Kubernetes event of type Warning. */
public record WarningEvent(
        String uid, Instant at, String namespace, ObjectRef object, String objectUid, StatusCause cause) {
    static WarningEvent of(JsonNode event, Instant now) {
        JsonNode about = event.path("involvedObject");
        return new WarningEvent(
                event.at("/metadata/uid").stringValue(""),
                time(event, now),
                about.path("namespace").stringValue(""),
                new ObjectRef(
                        about.path("apiVersion").stringValue("v1"),
                        about.path("kind").stringValue(""),
                        about.path("name").stringValue("")),
                about.path("uid").stringValue(""),
                StatusCause.of(event));
    }

    /** The two event APIs keep the time in different fields. */
    private static Instant time(JsonNode event, Instant now) {
        try {
            return Stream.of("/series/lastObservedTime", "/lastTimestamp", "/eventTime")
                    .flatMap(pointer -> event.at(pointer).stringValueOpt().stream())
                    .findFirst()
                    .map(Instant::parse)
                    .orElse(now);
        } catch (DateTimeParseException e) {
            return now;
        }
    }
}
