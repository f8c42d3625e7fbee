package dev.federation.lab.bench;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import dev.federation.api.model.projection.PodTemplates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import tools.jackson.databind.node.ObjectNode;

/**
 * The baseline. It gives each pod to the next cluster in turn whose free totals cover it, and that has some node that
 * the pod selects.
 */
final class ByTotals {

    private ByTotals() {}

    private static final class Totals {
        final String cluster;
        final List<NodeFact> nodes;
        final Resources allocatable;
        Resources used = Resources.NONE;

        Totals(String cluster, List<ObjectNode> objects) {
            this.cluster = cluster;
            nodes = objects.stream().map(node -> (NodeFact) Estate.fact(node)).toList();
            allocatable = nodes.stream().map(NodeFact::allocatable).reduce(Resources.NONE, Resources::plus);
        }

        boolean take(PodTemplate pod) {
            Resources after = used.plus(pod.resources().demand());
            boolean covers =
                    after.amounts().keySet().stream().allMatch(name -> after.get(name) <= allocatable.get(name))
                            && nodes.stream().anyMatch(pod.nodeSelector()::matches);
            used = covers ? after : used;
            return covers;
        }
    }

    /** Tells of each pod that goes to a cluster, in order. */
    static void place(
            Map<String, List<ObjectNode>> clusters, List<ObjectNode> pods, BiConsumer<String, ObjectNode> placed) {
        List<Totals> turns = new ArrayList<>();
        clusters.forEach((name, nodes) -> turns.add(new Totals(name, nodes)));
        for (ObjectNode pod : pods) {
            PodTemplate template = PodTemplates.read(Field.of(pod), Trace.NAMESPACE);
            for (int i = 0; i < turns.size(); i++) {
                if (turns.get(i).take(template)) {
                    placed.accept(turns.get(i).cluster, pod);
                    turns.add(turns.remove(i));
                    break;
                }
            }
        }
    }
}
