package dev.federation.api.model.projection;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.Taint;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Turns a Node from an API server into its fact. */
final class NodeProjection {
    private NodeProjection() {}

    static NodeFact project(JsonNode node) {
        JsonNode spec = node.path("spec");
        List<Taint> taints = spec.path("taints")
                .valueStream()
                .map(taint -> new Taint(
                        LenientFields.text(taint.path("key")),
                        LenientFields.text(taint.path("value")),
                        LenientFields.text(taint.path("effect"))))
                .toList();
        return new NodeFact(
                LenientFields.id(node),
                LenientFields.labels(node),
                taints,
                spec.path("unschedulable").booleanValue(false),
                LenientFields.resources(node.path("status").path("allocatable")));
    }
}
