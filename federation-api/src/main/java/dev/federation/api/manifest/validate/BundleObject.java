package dev.federation.api.manifest.validate;

import dev.federation.api.facts.ObjectRef;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One object, with the user's document as written: unknown fields and empty maps included. */
public record BundleObject(ObjectRef ref, ObjectNode document) {
    /** Whether the object stays after its workload is deleted, because of {@code helm.sh/resource-policy: keep}. */
    public boolean isKept() {
        return isKept(document);
    }

    static boolean isKept(JsonNode document) {
        return document.at("/metadata/annotations/helm.sh~1resource-policy")
                .stringValue("")
                .strip()
                .equalsIgnoreCase("keep");
    }
}
