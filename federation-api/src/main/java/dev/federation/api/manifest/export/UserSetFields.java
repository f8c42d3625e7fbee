package dev.federation.api.manifest.export;

import dev.federation.api.json.Json;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Tells the fields that a user set from those that the cluster filled in, by an export's {@code managedFields} and
 * last-applied annotation.
 */
final class UserSetFields {
    static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    private final JsonNode applied;
    private final List<JsonNode> managed;

    UserSetFields(ObjectNode object) {
        applied = parse(ExportedObject.text(object.at("/metadata/annotations").path(LAST_APPLIED)))
                .path("spec");
        managed = object.at("/metadata/managedFields")
                .valueStream()
                .filter(entry -> !ExportedObject.text(entry.path("manager")).equals("kube-controller-manager"))
                .map(entry -> entry.at("/fieldsV1/f:spec"))
                .filter(JsonNode::isObject)
                .toList();
    }

    /** Whether the export has either record. Without one, nothing is known about who set a field. */
    boolean isRecorded() {
        return applied.isObject() || !managed.isEmpty();
    }

    boolean contains(String specField) {
        JsonNode value = applied.path(specField);
        // Charts often write clusterIP: "" and the like, which sets nothing.
        if (value.isString() && !specField.equals("storageClassName")) {
            return !value.stringValue().isEmpty();
        }
        return applied.hasNonNull(specField) || managed.stream().anyMatch(spec -> spec.has("f:" + specField));
    }

    boolean containsNodePort(JsonNode port) {
        String protocol = ExportedObject.text(port.path("protocol"));
        String key = "k:{\"port\":%s,\"protocol\":\"%s\"}".formatted(port.path("port"), protocol);
        return applied.path("ports")
                        .valueStream()
                        .anyMatch(own -> own.path("nodePort").equals(port.path("nodePort")))
                || managed.stream()
                        .anyMatch(spec -> spec.path("f:ports").path(key).has("f:nodePort"));
    }

    private static JsonNode parse(String json) {
        try {
            return Json.MAPPER.readTree(json);
        } catch (JacksonException edited) {
            return MissingNode.getInstance();
        }
    }
}
