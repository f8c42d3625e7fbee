package dev.federation.agent.cache;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An object's identity, and Federation's {@link Marks} on it.
 *
 * @param federation empty for an object that no federation made
 * @param attempt null unless the object has valid labels for both workload and attempt
 * @param digest empty for an object that a controller made
 * @param template empty unless the object has the annotation {@link Marks#TEMPLATE}
 * @param controllerUid empty if no controller owns the object
 */
public record ObservedMetadata(
        String uid,
        String namespace,
        String name,
        String resourceVersion,
        String federation,
        @Nullable AttemptId attempt,
        String digest,
        String template,
        String controllerUid,
        List<String> finalizers,
        boolean terminating) {
    public static ObservedMetadata of(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        String controllerUid = "";
        for (JsonNode owner : metadata.path("ownerReferences")) {
            if (owner.path("controller").booleanValue(false)) {
                controllerUid = owner.path("uid").stringValue("");
            }
        }
        return new ObservedMetadata(
                metadata.path("uid").stringValue(""),
                metadata.path("namespace").stringValue(""),
                metadata.path("name").stringValue(""),
                metadata.path("resourceVersion").stringValue(""),
                metadata.path("labels").path(Marks.FEDERATION).stringValue(""),
                attempt(metadata.path("labels")),
                metadata.path("annotations").path(Marks.DIGEST).stringValue(""),
                metadata.path("annotations").path(Marks.TEMPLATE).stringValue(""),
                controllerUid,
                metadata.path("finalizers")
                        .valueStream()
                        .map(name -> name.stringValue(""))
                        .toList(),
                metadata.hasNonNull("deletionTimestamp"));
    }

    public boolean belongsTo(String federationId, AttemptId owner) {
        return federation.equals(federationId) && owner.equals(attempt);
    }

    private static @Nullable AttemptId attempt(JsonNode labels) {
        if (!labels.has(Marks.WORKLOAD)) {
            return null;
        }
        try {
            return new AttemptId(
                    UUID.fromString(labels.path(Marks.WORKLOAD).stringValue("")),
                    Integer.parseInt(labels.path(Marks.ATTEMPT).stringValue("")));
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
