package dev.federation.lab.member;

import dev.federation.agent.cache.StatusCause;
import dev.federation.api.json.Json;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads and merges the JSON of stored objects. */
final class ObjectTrees {
    private ObjectTrees() {}

    static String name(JsonNode object) {
        return object.at("/metadata/name").asString("");
    }

    static String namespace(JsonNode object) {
        return object.at("/metadata/namespace").asString("");
    }

    static String uid(JsonNode object) {
        return object.at("/metadata/uid").asString("");
    }

    /** Empty if the object has no owner. */
    static String ownerUid(JsonNode object) {
        return object.at("/metadata/ownerReferences/0/uid").asString("");
    }

    static boolean terminating(JsonNode object) {
        return object.path("metadata").hasNonNull("deletionTimestamp");
    }

    /** Empty while the pod is not bound. */
    static String node(JsonNode pod) {
        return pod.at("/spec/nodeName").asString("");
    }

    static String phase(JsonNode pod) {
        return pod.at("/status/phase").asString("");
    }

    static boolean finished(JsonNode pod) {
        return phase(pod).equals("Succeeded") || phase(pod).equals("Failed");
    }

    static boolean ready(JsonNode pod) {
        return StatusCause.ofCondition(pod.path("status"), "Ready", true).isPresent();
    }

    static ObjectNode of(Map<String, ?> fields) {
        return Json.MAPPER.valueToTree(fields);
    }

    /** A copy of the target with a JSON Merge Patch applied. */
    static ObjectNode merged(JsonNode target, JsonNode patch) {
        ObjectNode result = Json.MAPPER.createObjectNode();
        target.forEachEntry(result::set);
        patch.forEachEntry((field, value) -> {
            if (value.isNull()) {
                result.remove(field);
            } else {
                result.set(field, value.isObject() ? merged(target.path(field), value) : value);
            }
        });
        return result;
    }
}
