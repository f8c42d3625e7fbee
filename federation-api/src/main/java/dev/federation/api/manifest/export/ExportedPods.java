package dev.federation.api.manifest.export;

import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes from an exported Pod what admission and scheduling added. The next cluster adds its own. */
final class ExportedPods {
    private static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
    private static final Pattern PROJECTED_TOKEN = Pattern.compile("kube-api-access-[a-z0-9]{5}");

    private ExportedPods() {}

    static void clean(ExportedObject export) {
        JsonNode spec = export.object().path("spec");
        UserSetFields userSet = export.userSet();
        Optional<ObjectRef> controller = GeneratedObjects.controllerOf(export.object());
        if (!userSet.contains("nodeName")) {
            export.remove("spec", "nodeName");
        }
        if (controller.isEmpty() && userSet.isRecorded() && !userSet.contains("priorityClassName")) {
            export.remove("spec", "priorityClassName");
        }
        for (String field : List.of("priority", "preemptionPolicy", "overhead", "ephemeralContainers")) {
            export.remove("spec", field);
        }
        export.removeItems(spec, "schedulingGates", gate -> nameOf(gate).equals(Marks.HANDOVER), "Federation's marks");
        removeToken(export, spec);
        unmergeLabelKeys(export, spec);
        if (controller.filter(owner -> owner.kind().equals("DaemonSet")).isPresent()) {
            JsonNode affinity = spec.at("/affinity/nodeAffinity");
            export.removeItems(
                    affinity.path(REQUIRED), "nodeSelectorTerms", ExportedPods::namesOneNode, "the DaemonSet's node");
            ExportedObject.dropIfEmpty(affinity, REQUIRED);
        }
    }

    static boolean namesOneNode(JsonNode term) {
        return term.size() == 1
                && term.path("matchFields").size() == 1
                && ExportedObject.text(term.at("/matchFields/0/operator")).equals("In");
    }

    /** Removes the token's volume together with its mounts, because an API server rejects a mount without a volume. */
    private static void removeToken(ExportedObject export, JsonNode spec) {
        List<JsonNode> containers = Stream.of("initContainers", "containers")
                .flatMap(list -> spec.path(list).valueStream())
                .toList();
        Set<String> injected = spec.path("volumes")
                .valueStream()
                .filter(volume -> volume.has("projected")
                        && PROJECTED_TOKEN.matcher(nameOf(volume)).matches())
                .map(ExportedPods::nameOf)
                .collect(Collectors.toSet());
        Predicate<JsonNode> isInjected = item -> injected.contains(nameOf(item));
        String what = "the service account token's volume and mounts";
        export.removeItems(spec, "volumes", isInjected, what);
        containers.forEach(container -> export.removeItems(container, "volumeMounts", isInjected, what));
    }

    /**
     * An API server merges {@code matchLabelKeys} and {@code mismatchLabelKeys} into the selector, and rejects a new
     * pod that has both the keys and the merged expressions.
     */
    private static void unmergeLabelKeys(ExportedObject export, JsonNode spec) {
        for (String keys : List.of("matchLabelKeys", "mismatchLabelKeys")) {
            String operator = keys.equals("matchLabelKeys") ? "In" : "NotIn";
            for (JsonNode rule : spec.findParents(keys)) {
                Set<JsonNode> merged = new HashSet<>();
                for (JsonNode key : rule.path(keys)) {
                    ObjectNode expression = Json.MAPPER
                            .createObjectNode()
                            .put("key", ExportedObject.text(key))
                            .put("operator", operator);
                    JsonNode value = export.object().at("/metadata/labels").path(ExportedObject.text(key));
                    expression.putArray("values").add(ExportedObject.text(value));
                    merged.add(expression);
                }
                export.removeItems(
                        rule.path("labelSelector"),
                        "matchExpressions",
                        merged::contains,
                        "the expressions made from " + keys);
            }
        }
    }

    private static String nameOf(JsonNode item) {
        return ExportedObject.text(item.path("name"));
    }
}
