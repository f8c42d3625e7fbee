package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.projection.PodReferences;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Looks for the ConfigMaps and Secrets that a runnable's pods need from outside their bundle. No dry run notices that
 * one is missing: the pod would be bound, never start, and be too late to move.
 */
final class References {
    /** Kubernetes puts it into every namespace, but into a new one only after a moment. */
    private static final ObjectRef ROOT_CERTIFICATE = new ObjectRef("v1", "ConfigMap", "kube-root-ca.crt");

    /** By kind, the fields of a pod's spec that hold a name, or an object with a name. */
    private static final Map<String, List<String>> FIELDS = Map.of(
            "ConfigMap",
            List.of("configMap", "configMapRef", "configMapKeyRef"),
            "Secret",
            List.of("secret", "secretName", "secretRef", "secretKeyRef", "nodePublishSecretRef", "imagePullSecrets"),
            "ServiceAccount",
            List.of("serviceAccountName", "serviceAccount"));

    private References() {}

    static boolean isNamedInPodSpecs(ObjectRef companion) {
        return FIELDS.containsKey(companion.groupKind());
    }

    /** Whether the spec names the object, even as optional. */
    static boolean uses(JsonNode podSpec, ObjectRef companion) {
        return FIELDS.getOrDefault(companion.groupKind(), List.of()).stream()
                .flatMap(field -> podSpec.findValues(field).stream())
                .flatMap(value -> value.isArray() ? value.valueStream() : Stream.of(value))
                .map(value -> value.isObject() ? value.path("name") : value)
                .anyMatch(name -> name.stringValue("").equals(companion.name()));
    }

    /** Whether the pods of any runnable among the items would. */
    static boolean uses(List<Delegation.Item> items, ObjectRef companion) {
        return items.stream()
                .anyMatch(item -> RunnableKind.of(item.ref())
                        .filter(kind -> uses(item.document().at(kind.templatePointer() + "/spec"), companion))
                        .isPresent());
    }

    static void require(Pass pass, Delegation delegation, Delegation.Item item, RunnableKind kind) {
        Set<ObjectRef> own =
                delegation.objects().stream().map(Delegation.Item::ref).collect(Collectors.toSet());
        // An operator may be about to make it from a custom resource in the bundle, as from a Certificate.
        if (own.stream().anyMatch(References::isCustom)) {
            return;
        }
        for (ObjectRef ref :
                PodReferences.of(item.document().at(kind.templatePointer()).path("spec"))) {
            if (!own.contains(ref)
                    && !ref.equals(ROOT_CERTIFICATE)
                    && !Documents.isClaim(ref)
                    && isMissing(pass, ref)) {
                throw Refused.here(
                        "MissingReference",
                        item.ref() + " needs " + ref + ", which is neither in the bundle nor in the cluster");
            }
        }
    }

    private static boolean isCustom(ObjectRef ref) {
        return ref.apiVersion().contains(".") && !ref.apiVersion().contains(".k8s.io/");
    }

    /** What the agent may not read is taken to be there. */
    private static boolean isMissing(Pass pass, ObjectRef ref) {
        try {
            return pass.site()
                    .catalog()
                    .get()
                    .find(ref)
                    .filter(type -> pass.read(type, ref).isEmpty())
                    .isPresent();
        } catch (Refused unreadable) {
            return false;
        }
    }
}
