package dev.federation.api.manifest;

import dev.federation.api.facts.JobLabels;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.manifest.validate.BundleObject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Renames a bundle's Pods, Jobs, ConfigMaps and Secrets, and the references to them that Kubernetes defines. */
final class UniqueNames {
    private static final String CONFIG_MAP = "ConfigMap";
    private static final String SECRET = "Secret";
    private static final String JOB = "Job.batch";

    /**
     * A Job's limit is lower, because its name is also a label value and, with an index appended, a pod's host name.
     */
    private static final Map<String, Integer> LONGEST_BY_KIND =
            Map.of("Pod", 253, JOB, 57, CONFIG_MAP, 253, SECRET, 253);

    private static final Map<String, String> KINDS_BY_RESOURCE =
            Map.of("pods", "Pod", "pods/log", "Pod", "jobs", JOB, "configmaps", CONFIG_MAP, "secrets", SECRET);

    /** By {@link ObjectRef#id()}. */
    private final Map<String, String> newNames = new HashMap<>();

    private UniqueNames() {}

    /** Chooses the new names, and rewrites the objects' documents in place. */
    static UniqueNames assign(List<BundleObject> objects, ObjectNaming naming) {
        UniqueNames names = new UniqueNames();
        for (BundleObject object : objects) {
            ObjectRef ref = object.ref();
            Integer longest = LONGEST_BY_KIND.get(ref.groupKind());
            if (longest != null) {
                names.newNames.put(ref.id(), naming.suffixed(ref.name(), longest));
            }
        }
        objects.forEach(names::rewrite);
        return names;
    }

    /** Returns a copy of a JSON Patch operation in which the references within {@code value} are renamed. */
    JsonNode inOperation(ObjectRef target, JsonNode operation) {
        ObjectNode copy = (ObjectNode) operation.deepCopy();
        if (newNames.isEmpty() || !copy.has("value")) {
            return copy;
        }
        // Only its path shows that a string is a reference, so the value is put at that path in an empty document.
        JsonPointer place = JsonPointer.compile(copy.path("path").stringValue().replaceAll("/(-|\\d+)(?=/|$)", "/0"));
        Deque<JsonPointer> outwards = new ArrayDeque<>();
        for (JsonPointer part = place; !part.matches(); part = part.tail()) {
            outwards.push(part);
        }
        JsonNode around = copy.get("value");
        for (JsonPointer part : outwards) {
            around = part.mayMatchElement()
                    ? copy.arrayNode().add(around)
                    : copy.objectNode().set(part.getMatchingProperty(), around);
        }
        if (around instanceof ObjectNode document) {
            rewrite(new BundleObject(target, document));
        }
        return copy.set("value", around.at(place));
    }

    private void rewrite(BundleObject object) {
        ObjectNode document = object.document();
        rename(object.ref().groupKind(), document.path("metadata"), "name");
        RunnableKind.of(object.ref())
                .ifPresent(kind -> pod(document.at(kind.templatePointer()).path("spec")));
        jobSelectors(document.path("spec"));
        switch (object.ref().groupKind()) {
            case "Service" -> jobLabels(document.at("/spec/selector"));
            case "ServiceAccount" ->
                Stream.of("secrets", "imagePullSecrets").map(document::path).forEach(this::secrets);
            case "Ingress.networking.k8s.io" ->
                document.at("/spec/tls").forEach(tls -> rename(SECRET, tls, "secretName"));
            case "Role.rbac.authorization.k8s.io" -> document.path("rules").forEach(this::rule);
            default -> {}
        }
    }

    private void pod(JsonNode spec) {
        secrets(spec.path("imagePullSecrets"));
        for (JsonNode volume : spec.path("volumes")) {
            rename(CONFIG_MAP, volume.path("configMap"), "name");
            // Each volume type is one field of the volume, and names its Secret in one of these three ways.
            for (JsonNode source : volume) {
                rename(SECRET, source, "secretName");
                rename(SECRET, source.path("secretRef"), "name");
                rename(SECRET, source.path("nodePublishSecretRef"), "name");
            }
            for (JsonNode source : volume.at("/projected/sources")) {
                rename(CONFIG_MAP, source.path("configMap"), "name");
                rename(SECRET, source.path("secret"), "name");
            }
        }
        spec.path("initContainers").forEach(this::container);
        spec.path("containers").forEach(this::container);
    }

    private void container(JsonNode container) {
        for (JsonNode variable : container.path("env")) {
            rename(CONFIG_MAP, variable.at("/valueFrom/configMapKeyRef"), "name");
            rename(SECRET, variable.at("/valueFrom/secretKeyRef"), "name");
        }
        for (JsonNode source : container.path("envFrom")) {
            rename(CONFIG_MAP, source.path("configMapRef"), "name");
            rename(SECRET, source.path("secretRef"), "name");
        }
    }

    private void secrets(JsonNode references) {
        references.forEach(reference -> rename(SECRET, reference, "name"));
    }

    private void rule(JsonNode rule) {
        renameAll(
                rule.path("resourceNames"),
                rule.path("resources")
                        .valueStream()
                        .flatMap(resource -> Stream.ofNullable(KINDS_BY_RESOURCE.get(resource.stringValue(""))))
                        .toList());
    }

    /** Kubernetes labels a Job's pods with the Job's name, and affinity and spread rules may select by that label. */
    private void jobSelectors(JsonNode spec) {
        spec.findValues("matchLabels").forEach(this::jobLabels);
        spec.findValues("matchExpressions").stream()
                .flatMap(JsonNode::valueStream)
                .filter(expression ->
                        JobLabels.NAME.contains(expression.path("key").stringValue("")))
                .forEach(expression -> renameAll(expression.path("values"), List.of(JOB)));
        jobLabels(spec.at("/template/metadata/labels"));
    }

    private void jobLabels(JsonNode labels) {
        JobLabels.NAME.forEach(label -> rename(JOB, labels, label));
    }

    private void rename(String kind, JsonNode holder, String field) {
        newName(kind, holder.path(field)).ifPresent(name -> ((ObjectNode) holder).put(field, name));
    }

    private void renameAll(JsonNode names, List<String> kinds) {
        if (names instanceof ArrayNode list) {
            List<JsonNode> old = list.valueStream().toList();
            list.removeAll();
            for (JsonNode name : old) {
                List<String> renamed = kinds.stream()
                        .flatMap(kind -> newName(kind, name).stream())
                        .distinct()
                        .toList();
                if (renamed.isEmpty()) {
                    list.add(name);
                }
                renamed.forEach(list::add);
            }
        }
    }

    private Optional<String> newName(String kind, JsonNode name) {
        return name.stringValueOpt().map(old -> newNames.get(kind + "/" + old));
    }
}
