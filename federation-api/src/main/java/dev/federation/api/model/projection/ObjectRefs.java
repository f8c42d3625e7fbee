package dev.federation.api.model.projection;

import dev.federation.api.facts.ObjectRef;
import tools.jackson.databind.JsonNode;

/** Reads the type and name of a document that has not been validated yet. */
public final class ObjectRefs {
    private ObjectRefs() {}

    /** A part that is missing or is not text is empty. */
    public static ObjectRef of(JsonNode document) {
        return new ObjectRef(
                text(document.path("apiVersion")), text(document.path("kind")), text(document.at("/metadata/name")));
    }

    private static String text(JsonNode value) {
        return value.isString() ? value.stringValue() : "";
    }
}
