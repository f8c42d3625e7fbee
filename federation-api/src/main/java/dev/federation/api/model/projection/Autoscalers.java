package dev.federation.api.model.projection;

import dev.federation.api.facts.ObjectRef;
import tools.jackson.databind.JsonNode;

/** Reads HorizontalPodAutoscalers. */
public final class Autoscalers {
    public static final String KIND = "HorizontalPodAutoscaler.autoscaling";

    private Autoscalers() {}

    /** Whether the object is an autoscaler of this runnable. */
    public static boolean scales(ObjectRef object, JsonNode document, ObjectRef runnable) {
        JsonNode target = document.at("/spec/scaleTargetRef");
        return object.groupKind().equals(KIND)
                && target.path("kind").stringValue("").equals(runnable.kind())
                && target.path("name").stringValue("").equals(runnable.name());
    }
}
