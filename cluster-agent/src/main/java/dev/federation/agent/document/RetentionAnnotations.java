package dev.federation.agent.document;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The annotations that say whether an object outlives its workload, and how far its removal has come. */
public final class RetentionAnnotations {
    /** Names the attempt that left a runnable in the cluster. The annotation stays when another attempt adopts it. */
    static final String KEPT_BY = "federation.dev/kept-by";

    /**
     * Marks a runnable whose spec was changed to prepare its removal. A later order that lists it undoes the change.
     */
    static final String REMOVING = "federation.dev/removing";

    private static final String HELM_POLICY = "helm.sh/resource-policy";

    private RetentionAnnotations() {}

    public static boolean asksToBeKept(JsonNode object) {
        return annotation(object, HELM_POLICY).strip().equalsIgnoreCase("keep");
    }

    /** Whether the object's attempt has left it in the cluster, and no other attempt has adopted it. */
    public static boolean isReleased(JsonNode object) {
        AttemptId attempt = ObservedMetadata.of(object).attempt();
        return attempt != null && annotation(object, KEPT_BY).equals(attempt.toString());
    }

    /** Whether the object is released, or was released before its present attempt adopted it. */
    public static boolean wasKept(JsonNode object) {
        return !annotation(object, KEPT_BY).isEmpty();
    }

    public static boolean isBeingRemoved(JsonNode object) {
        return !annotation(object, REMOVING).isEmpty();
    }

    /** The patch with which the attempt leaves the object in the cluster. */
    public static ObjectNode release(JsonNode live, AttemptId attempt) {
        return annotating(live, KEPT_BY, attempt.toString());
    }

    /** A patch that marks the object as being removed. The caller adds its changes to the spec. */
    public static ObjectNode beginRemoval(JsonNode live) {
        return annotating(live, REMOVING, "true");
    }

    private static ObjectNode annotating(JsonNode live, String name, String value) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        patch.putObject("metadata")
                .put("resourceVersion", ObservedMetadata.of(live).resourceVersion())
                .putObject("annotations")
                .put(name, value);
        return patch;
    }

    private static String annotation(JsonNode object, String name) {
        return object.at("/metadata/annotations").path(name).stringValue("");
    }

    /** Whether the object is a Secret with a value that someone else wrote. The Secret may be the value's only copy. */
    public static boolean holdsOthersSecret(ObjectRef ref, ObjectNode live) {
        // A ServiceAccount's token does not count, because Kubernetes fills it in again in any cluster.
        boolean token = live.path("type").stringValue("").equals("kubernetes.io/service-account-token");
        return SecretValues.isSecret(ref)
                && !token
                && !live.at("/metadata/managedFields").isEmpty()
                && !ManagedFields.of(live).field("data").theirs().isEmpty();
    }
}
