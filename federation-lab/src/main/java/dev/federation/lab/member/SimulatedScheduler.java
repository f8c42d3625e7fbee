package dev.federation.lab.member;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import dev.federation.api.model.projection.FactSource;
import dev.federation.api.model.projection.PodTemplates;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Binds each pod to the first node that its selector, its tolerations and its requests allow; preferred ones first.
 * Nominated pods go first, then the oldest. A pod waits for a PVC that does not exist.
 */
final class SimulatedScheduler {
    private static final Map<String, ?> UNSCHEDULABLE = Map.of(
            "conditions",
            List.of(Map.of(
                    "type",
                    "PodScheduled",
                    "status",
                    "False",
                    "reason",
                    "Unschedulable",
                    "message",
                    "no simulated node fits the pod")));

    private final SimulatedStore store;
    private final Map<String, NodeFact> nodes = new LinkedHashMap<>();
    /** The demand of each pod that takes room, by node and then by UID. */
    private final Map<String, Map<String, Resources>> taken = new HashMap<>();

    private final Map<String, ObjectNode> unbound = new LinkedHashMap<>();
    private boolean roundIsDue;

    SimulatedScheduler(SimulatedStore store) {
        this.store = store;
    }

    void changed(SimulatedStore.Change change) {
        ObjectNode object = change.object();
        if (change.is("Node")) {
            nodes.remove(ObjectTrees.name(object));
            if (!change.gone()) {
                nodes.put(ObjectTrees.name(object), fact(object));
            }
        } else if (change.is("Pod")) {
            account(object, change.gone());
        } else if (!change.is(SimulatedVolumes.CLAIM)) {
            return;
        }
        if (!roundIsDue && !unbound.isEmpty()) {
            roundIsDue = true;
            store.after(Duration.ZERO, this::round);
        }
    }

    static NodeFact fact(ObjectNode node) {
        return (NodeFact) FactSource.NODES.project(node, "").orElseThrow();
    }

    /** Whether the pod may run there, room aside. */
    static boolean allows(NodeFact node, PodTemplate pod) {
        return pod.nodeSelector().matches(node)
                && node.taints().stream().noneMatch(taint -> taint.repels(pod.tolerations()));
    }

    private void account(ObjectNode pod, boolean gone) {
        if (ObjectTrees.node(pod).isEmpty()
                && !gone
                && !ObjectTrees.terminating(pod)
                && pod.at("/spec/schedulingGates").isEmpty()) {
            unbound.put(ObjectTrees.uid(pod), pod);
        } else {
            unbound.remove(ObjectTrees.uid(pod));
        }
        if (ObjectTrees.node(pod).isEmpty()) {
            return;
        }
        Map<String, Resources> onNode = taken.computeIfAbsent(ObjectTrees.node(pod), node -> new HashMap<>());
        if (gone || ObjectTrees.finished(pod)) {
            onNode.remove(ObjectTrees.uid(pod));
        } else {
            onNode.computeIfAbsent(
                    ObjectTrees.uid(pod), uid -> template(pod).resources().demand());
        }
    }

    private void round() {
        List<ObjectNode> queue = new ArrayList<>(unbound.values());
        queue.sort(Comparator.comparing(pod -> nominated(pod).isEmpty()));
        for (ObjectNode pod : queue) {
            PodTemplate template = template(pod);
            Resources demand = template.resources().demand();
            Stream.of(Stream.ofNullable(nodes.get(nominated(pod))), preferred(pod), nodes.values().stream())
                    .flatMap(some -> some)
                    .filter(node -> hasItsClaims(pod))
                    .filter(node -> !node.unschedulable() && allows(node, template) && hasRoom(node, demand))
                    .findFirst()
                    .ifPresentOrElse(
                            node -> store.patch(pod, ObjectTrees.of(Map.of("spec", Map.of("nodeName", node.name())))),
                            () -> store.setStatus(pod, UNSCHEDULABLE));
        }
        roundIsDue = false;
    }

    private boolean hasItsClaims(ObjectNode pod) {
        return SimulatedVolumes.claimsOf(pod).stream()
                .allMatch(name -> store.get(SimulatedVolumes.CLAIM, ObjectTrees.namespace(pod), name)
                        .isPresent());
    }

    private static String nominated(ObjectNode pod) {
        return pod.at("/status/nominatedNodeName").asString("");
    }

    /** The nodes that its preferred node affinity names. */
    private Stream<NodeFact> preferred(ObjectNode pod) {
        return pod
                .at("/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution")
                .findValues("values")
                .stream()
                .flatMap(JsonNode::valueStream)
                .flatMap(name -> Stream.ofNullable(nodes.get(name.asString())));
    }

    private boolean hasRoom(NodeFact node, Resources demand) {
        Resources total =
                taken.getOrDefault(node.name(), Map.of()).values().stream().reduce(demand, Resources::plus);
        return demand.amounts().keySet().stream()
                .allMatch(resource -> total.get(resource) <= node.allocatable().get(resource));
    }

    private static PodTemplate template(ObjectNode pod) {
        return PodTemplates.read(Field.of(pod), ObjectTrees.namespace(pod));
    }
}
