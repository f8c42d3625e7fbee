package dev.federation.server.core.scheduling.model;

import com.github.benmanes.caffeine.cache.Interner;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.Taint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes equal strings and shapes one object across the fleet, for as long as some snapshot uses them. */
final class FactInterner {
    private static final Interner<String> TEXTS = Interner.newWeakInterner();
    private static final Interner<Resources> RESOURCES = Interner.newWeakInterner();
    private static final Interner<List<Taint>> TAINTS = Interner.newWeakInterner();
    private static final Interner<PodShape> SHAPES = Interner.newWeakInterner();

    private FactInterner() {}

    static NodeFact intern(NodeFact node) {
        Map<String, String> labels = new HashMap<>();
        node.labels().forEach((key, value) -> labels.put(TEXTS.intern(key), TEXTS.intern(value)));
        return new NodeFact(
                TEXTS.intern(node.name()),
                labels,
                TAINTS.intern(node.taints()),
                node.unschedulable(),
                RESOURCES.intern(node.allocatable()));
    }

    static PodFact intern(PodFact pod) {
        return pod.sharing(TEXTS.intern(pod.node()), SHAPES.intern(pod.shape()));
    }
}
