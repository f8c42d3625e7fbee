package dev.federation.api.manifest;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.Toleration;
import dev.federation.api.json.Json;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.manifest.overrides.Patch;
import dev.federation.api.manifest.parse.FederationGroup;
import dev.federation.api.manifest.validate.PlacementDocument;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.rest.SelectorView;
import dev.federation.api.text.Durations;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes a Placement in the form that users write. {@link PlacementDocument} reads it back. */
public final class PlacementWriter {
    private PlacementWriter() {}

    /**
     * The document, without the fields that are at their defaults. An override is written once for each of its targets.
     */
    public static JsonNode write(Placement placement, List<Patch> overrides) {
        ObjectNode spec = spec(placement);
        ObjectNode defaults = spec(Placement.DEFAULT);
        spec.properties().removeIf(field -> field.getValue().equals(defaults.get(field.getKey())));
        for (Patch patch : overrides) {
            ObjectNode override = spec.withArrayProperty("overrides").addObject();
            override.set("clusterSelector", selector(patch.clusterSelector()));
            override.putObject("target")
                    .put("apiVersion", patch.target().apiVersion())
                    .put("kind", patch.target().kind())
                    .put("name", patch.target().name());
            override.set("patch", patch.operations());
        }
        return object().put("apiVersion", FederationGroup.API_VERSION)
                .put("kind", "Placement")
                .set("spec", spec);
    }

    private static ObjectNode spec(Placement placement) {
        ObjectNode spec = object().set("clusterSelector", selector(placement.clusterSelector()));
        spec.putArray("tolerations")
                .addAll(placement.tolerations().stream()
                        .map(PlacementWriter::toleration)
                        .toList());
        spec.putArray("prefer")
                .addAll(placement.prefer().stream()
                        .map(PlacementWriter::selector)
                        .toList());
        spec.set("strategy", tree(placement.strategy()));
        spec.set("replicas", tree(placement.replicas()));
        spec.putObject("serviceAffinity").set("labels", tree(placement.serviceAffinity()));
        spec.set("checks", tree(placement.permit().checks()));
        spec.putObject("permit")
                .put("holdFor", Durations.format(placement.permit().holdFor()))
                .put("timeout", Durations.format(placement.permit().timeout()));
        spec.put("candidates", placement.candidates());
        spec.put("priority", placement.priority());
        spec.put("startWithin", Durations.format(placement.startWithin()));
        if (placement.giveUpAfter() != null) {
            spec.put("giveUpAfter", Durations.format(placement.giveUpAfter()));
        }
        if (placement.failover() != null) {
            spec.put("failover", placement.failover());
        }
        spec.put("followClaims", placement.followClaims());
        spec.putObject("rollout")
                .put("maxConcurrent", placement.rollout().maxConcurrent())
                .put("progressDeadline", Durations.format(placement.rollout().progressDeadline()));
        return spec;
    }

    private static JsonNode selector(LabelSelector selector) {
        return tree(SelectorView.of(selector));
    }

    private static JsonNode toleration(Toleration toleration) {
        ObjectNode written = object().put("key", toleration.key())
                .put("operator", toleration.value() == null ? "Exists" : "Equal")
                .put("value", requireNonNullElse(toleration.value(), ""))
                .put("effect", toleration.effect());
        written.properties().removeIf(field -> field.getValue().stringValue().isEmpty());
        return written;
    }

    private static ObjectNode object() {
        return Json.MAPPER.createObjectNode();
    }

    private static JsonNode tree(Object value) {
        return Json.MAPPER.valueToTree(value);
    }
}
