package dev.federation.api.projection;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.Taint;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** From a stored Node to its fact. */
final class StoredNodes {
    private StoredNodes() {}

    static NodeFact project(JsonNode node) {
        JsonNode spec = node.path("spec");
        List<Taint> taints = spec.path("taints")
                .valueStream()
                .map(taint -> new Taint(
                        Stored.text(taint.path("key")),
                        Stored.text(taint.path("value")),
                        Stored.text(taint.path("effect"))))
                .toList();
        return new NodeFact(
                Stored.id(node),
                Stored.labels(node),
                taints,
                spec.path("unschedulable").booleanValue(false),
                Stored.resources(node.path("status").path("allocatable")));
    }
}
