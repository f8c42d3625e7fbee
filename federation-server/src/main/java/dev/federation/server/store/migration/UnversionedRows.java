package dev.federation.server.store.migration;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns the JSON of release 0.1.0, which has no version, into format 1. It works on trees and knows no class of the
 * domain. A field that it does not know is passed on, for the reader of format 1 to refuse by name.
 */
final class UnversionedRows {

    private UnversionedRows() {}

    /** The column {@code workload.state}. The argument is used up. */
    static ObjectNode workloadRow(ObjectNode old) {
        ArrayNode specs = old.arrayNode();
        moveSpecs(old, specs);
        dropNamespaceFlags(old);
        ObjectNode row = old.objectNode().put("version", 1);
        row.set("workload", UnversionedWorkload.convert(old, specs));
        return row.set("specs", specs);
    }

    /** The column {@code workload_manifest.content}. The argument is used up. */
    static ObjectNode revisionRow(ObjectNode old) {
        return old.objectNode().put("version", 1).set("spec", spec(old));
    }

    private static ObjectNode spec(ObjectNode spec) {
        spec.withObjectProperty("placement").put("followClaims", true);
        List<JsonNode> bundles = new ArrayList<>(List.of(spec));
        spec.at("/variants/all").forEach(bundles::add);
        for (JsonNode bundle : bundles) {
            for (JsonNode podSet : bundle.path("podSets")) {
                podSet.asObject().set("object", podSet.asObject().remove("name"));
            }
            bundle.path("objects").forEach(UnversionedRows::dropNamespaceFlags);
        }
        return spec;
    }

    /** Release 0.1.0 wrote a spec where it first occurred, and after that its index among those written. */
    private static void moveSpecs(JsonNode node, ArrayNode specs) {
        if (node instanceof ObjectNode revision && revision.get("content") instanceof ObjectNode spec) {
            revision.put("content", specs.size());
            specs.add(spec(spec));
        } else {
            node.forEach(child -> moveSpecs(child, specs));
        }
    }

    /** In an object and in its reference, {@code namespace} was a boolean that told whether the kind is Namespace. */
    private static void dropNamespaceFlags(JsonNode node) {
        if (node instanceof ObjectNode object && object.path("namespace").isBoolean()) {
            object.remove("namespace");
        }
        node.forEach(UnversionedRows::dropNamespaceFlags);
    }
}
