package dev.federation.agent.document;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Tells whether a pod spec names a ConfigMap, Secret or ServiceAccount. */
public final class PodSpecReferences {
    /** By kind, the fields of a pod's spec that hold a name, or an object with a name. */
    private static final Map<String, List<String>> FIELDS = Map.of(
            "ConfigMap",
            List.of("configMap", "configMapRef", "configMapKeyRef"),
            "Secret",
            List.of("secret", "secretName", "secretRef", "secretKeyRef", "nodePublishSecretRef", "imagePullSecrets"),
            "ServiceAccount",
            List.of("serviceAccountName", "serviceAccount"));

    private PodSpecReferences() {}

    public static boolean isNamedInPodSpecs(ObjectRef companion) {
        return FIELDS.containsKey(companion.groupKind());
    }

    /** Whether the spec names the object, even as optional. */
    public static boolean uses(JsonNode podSpec, ObjectRef companion) {
        return FIELDS.getOrDefault(companion.groupKind(), List.of()).stream()
                .flatMap(field -> podSpec.findValues(field).stream())
                .flatMap(value -> value.isArray() ? value.valueStream() : Stream.of(value))
                .map(value -> value.isObject() ? value.path("name") : value)
                .anyMatch(name -> name.stringValue("").equals(companion.name()));
    }

    /** Whether the pod template of any runnable among the items names the object. */
    public static boolean uses(List<Delegation.Item> items, ObjectRef companion) {
        return items.stream()
                .anyMatch(item -> RunnableKind.of(item.ref())
                        .filter(kind -> uses(item.document().at(kind.templatePointer() + "/spec"), companion))
                        .isPresent());
    }
}
