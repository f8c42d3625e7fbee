package dev.federation.server.feature.extender;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.json.Json;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.projection.PodTemplates;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.List;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns a host cluster's pod into the placement request that it would be inside a member. */
final class HostPodTranslator {
    /**
     * Holds, as JSON, the pod's rules for the member's real nodes. The rules in its spec choose among virtual nodes.
     */
    private static final String ANNOTATION = "clusterSelector";

    private static final List<String> RULES =
            List.of("nodeSelector", "affinity", "tolerations", "topologySpreadConstraints");

    private HostPodTranslator() {}

    /** Throws {@link InvalidField} if the pod or its annotation cannot be read. */
    static PlacementRequest request(Field pod) {
        if (!(pod.get("spec").node() instanceof ObjectNode original)) {
            throw pod.get("spec").invalid("is required");
        }
        Field rules = rules(pod.get("metadata").get("annotations").get(ANNOTATION));
        ObjectNode spec = original.deepCopy().without(RULES);
        RULES.stream()
                .filter(rule -> rules.get(rule).present())
                .forEach(rule -> spec.set(rule, rules.get(rule).node()));
        ObjectNode inside = Json.MAPPER
                .createObjectNode()
                .set("spec", spec)
                .set("metadata", pod.get("metadata").node());
        String namespace = pod.get("metadata").get("namespace").text("default");
        // The pod's PVCs are in the host cluster. Providing volumes in the member is up to the virtual kubelet.
        PodTemplate template = PodTemplates.read(Field.of(inside), namespace).mounting(List.of());
        return PlacementRequest.hypothetical(
                namespace,
                Placement.DEFAULT,
                List.of(new PodSet(RunnableKind.POD, "", template, 1, false)),
                List.of(),
                List.of(),
                Set.of());
    }

    private static Field rules(Field annotation) {
        try {
            JsonNode rules = Json.MAPPER.readTree(annotation.text("").isBlank() ? "{}" : annotation.text());
            if (!rules.isObject()) {
                throw annotation.invalid("must be a JSON object");
            }
            return Field.of(rules);
        } catch (JacksonException e) {
            throw annotation.invalid("is not valid JSON");
        }
    }
}
