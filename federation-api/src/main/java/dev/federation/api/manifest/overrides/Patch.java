package dev.federation.api.manifest.overrides;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.label.LabelSelector;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One of a Placement's {@code overrides}, for one target object. The operations may hold a Secret's values.
 *
 * @param operations a JSON Patch
 */
public record Patch(LabelSelector clusterSelector, ObjectRef target, ArrayNode operations) {
    /**
     * Returns a changed copy.
     *
     * @throws IllegalArgumentException if an operation cannot be applied; the message quotes nothing
     */
    public ObjectNode applyTo(ObjectNode document) {
        ObjectNode patched = operations.isEmpty() ? document.deepCopy() : document;
        for (JsonNode operation : operations) {
            patched = JsonPatchApplier.apply(operation, patched);
        }
        return patched;
    }
}
