package dev.federation.api.model.policy;

import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.Privileges;
import dev.federation.api.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides which labels and annotations a bundle's Namespace may set when the agent creates the namespace. Network
 * policies, gateways, webhooks and admission plugins select namespaces by keys that the cluster's owner chooses, so any
 * key may grant a privilege. Only the descriptive keys that common tools add need no permission.
 */
public final class NewNamespace {
    private static final String POD_SECURITY = "pod-security.kubernetes.io/";
    private static final String FEDERATION_PREFIX = "federation.dev/";

    /** Labels that need no permission. The API server overwrites the first one anyway. */
    private static final Set<String> PLAIN_LABELS = Set.of(
            "kubernetes.io/metadata.name",
            "app.kubernetes.io/managed-by",
            "app.kubernetes.io/version",
            "helm.sh/chart");

    /**
     * Policies do select by these labels, so they need no permission only if their value is the namespace's own name.
     */
    private static final Set<String> NAME_LABELS =
            Set.of("name", "app", "app.kubernetes.io/name", "app.kubernetes.io/instance", "app.kubernetes.io/part-of");

    private static final List<String> PLAIN_ANNOTATIONS = List.of(
            "helm.sh/",
            "meta.helm.sh/",
            "argocd.argoproj.io/sync-",
            "kubectl.kubernetes.io/last-applied-configuration",
            "kubernetes.io/description");

    private NewNamespace() {}

    /**
     * The Namespace to create. Only the bundle's labels and annotations are copied, so it has no finalizer or owner
     * reference.
     *
     * <p>A Pod Security label replaces the cluster's default level, which an agent cannot read. So the only level that
     * is ever set is {@code restricted}, which cannot weaken any default.
     */
    public static ObjectNode document(String name, JsonNode written, PodSecurityLevel agentsLevel) {
        ObjectNode namespace =
                Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "Namespace");
        ObjectNode metadata = namespace.putObject("metadata").put("name", name);
        for (String field : List.of("labels", "annotations")) {
            written.path("metadata")
                    .path(field)
                    .propertyStream()
                    .filter(entry -> isCopied(entry.getKey(), entry.getValue()))
                    .forEach(entry -> metadata.withObjectProperty(field).set(entry.getKey(), entry.getValue()));
        }
        if (agentsLevel == PodSecurityLevel.RESTRICTED) {
            metadata.withObjectProperty("labels").put(PodSecurityLevel.ENFORCE_LABEL, agentsLevel.label());
        }
        return namespace;
    }

    static Privileges privileges(String name, JsonNode written) {
        JsonNode labels = written.at("/metadata/labels");
        return new Privileges(
                List.of(),
                List.of(),
                false,
                keysNeedingPermission(labels, key -> PLAIN_LABELS.contains(key) || repeatsName(labels, key, name)),
                keysNeedingPermission(
                        written.at("/metadata/annotations"),
                        key -> PLAIN_ANNOTATIONS.stream().anyMatch(key::startsWith)),
                labels.path(PodSecurityLevel.ENFORCE_LABEL).stringValue("").equals("privileged"));
    }

    private static boolean repeatsName(JsonNode labels, String key, String name) {
        return NAME_LABELS.contains(key) && labels.path(key).stringValue("").equals(name);
    }

    private static List<String> keysNeedingPermission(JsonNode entries, Predicate<String> plain) {
        return entries.propertyStream()
                .map(Map.Entry::getKey)
                .filter(key -> !key.startsWith(POD_SECURITY) && !key.startsWith(FEDERATION_PREFIX) && !plain.test(key))
                .sorted()
                .toList();
    }

    private static boolean isCopied(String key, JsonNode value) {
        return key.startsWith(POD_SECURITY)
                ? value.stringValue("").equals("restricted")
                : !key.startsWith(FEDERATION_PREFIX);
    }
}
