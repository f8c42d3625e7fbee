package dev.federation.server.feature.workload.submit;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.PlacementWriter;
import dev.federation.api.manifest.overrides.Patch;
import dev.federation.api.model.placement.Placement;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.runtime.manifests.Manifest;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A revision's documents with the values of Secrets hidden, so that any reader may see them. */
final class RedactedManifest {
    private static final Set<String> OPEN_FIELDS = Set.of("apiVersion", "kind", "metadata", "type", "immutable");
    private static final Set<String> OPEN_METADATA = Set.of("name", "generateName", "namespace", "labels");

    private RedactedManifest() {}

    static List<JsonNode> of(Manifest manifest, Placement placement) {
        Stream<JsonNode> objects = manifest.objects().stream()
                .map(object -> isSecret(object.ref()) ? withoutValues(object.document()) : object.document());
        List<Patch> patches = manifest.patches().stream()
                .map(patch -> isSecret(patch.target()) ? withoutValues(patch) : patch)
                .toList();
        return Stream.concat(objects, Stream.of(PlacementWriter.write(placement, patches)))
                .toList();
    }

    static List<JsonNode> namesOnly(List<NamedObject> objects) {
        return objects.stream()
                .map(NamedObject::ref)
                .map(RedactedManifest::nameOnly)
                .toList();
    }

    private static JsonNode nameOnly(ObjectRef ref) {
        ObjectNode shown = Json.MAPPER
                .createObjectNode()
                .put("apiVersion", ref.apiVersion())
                .put("kind", ref.kind());
        shown.putObject("metadata").put("name", ref.name());
        return shown.put("spec", Bundle.HIDDEN);
    }

    private static boolean isSecret(ObjectRef ref) {
        return ref.kind().equals("Secret");
    }

    /** Annotations are hidden too, since kubectl and other tools keep a copy of the whole object in one. */
    private static JsonNode withoutValues(ObjectNode secret) {
        ObjectNode shown = secret.deepCopy();
        hideAllBut(OPEN_FIELDS, shown);
        hideAllBut(OPEN_METADATA, shown.withObjectProperty("metadata"));
        return shown;
    }

    private static void hideAllBut(Set<String> open, ObjectNode object) {
        for (String name : List.copyOf(object.propertyNames())) {
            if (open.contains(name)) {
                continue;
            }
            if (object.get(name) instanceof ObjectNode entries) {
                List.copyOf(entries.propertyNames()).forEach(key -> entries.put(key, Bundle.HIDDEN));
            } else if (!object.get(name).isNull()) {
                object.put(name, Bundle.HIDDEN);
            }
        }
    }

    private static Patch withoutValues(Patch patch) {
        ArrayNode operations = patch.operations().deepCopy();
        for (JsonNode operation : operations) {
            if (operation.has("value")) {
                ((ObjectNode) operation).put("value", Bundle.HIDDEN);
            }
        }
        return new Patch(patch.clusterSelector(), patch.target(), operations);
    }
}
