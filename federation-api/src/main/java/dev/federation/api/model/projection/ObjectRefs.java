package dev.federation.api.model.projection;

import dev.federation.api.facts.ObjectRef;
import tools.jackson.databind.JsonNode;

/** Tells what a document is before anything has checked it. */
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
