package dev.federation.lab.bench;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.Taint;
import dev.federation.api.json.Field;
import dev.federation.api.model.projection.PodTemplates;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * A simulated member's scheduler. Like kube-scheduler it looks, from where it last stopped, for 100 nodes that fit, and
 * takes a preferred one, or else the one with the largest share of CPU and memory left. It knows no rules about other
 * pods.
 */
final class MemberScheduler {

    private static final int NODES_TO_SCORE = 100;
    private static final List<String> RESOURCES = List.of(Resources.CPU, Resources.MEMORY, Resources.PODS, Estate.GPU);

    private final List<Slot> slots = new ArrayList<>();
    private final Map<String, Slot> byName = new HashMap<>();
    private int next;

    private static final class Slot {
        final NodeFact node;
        final long[] allocatable;
        final long[] free;

        Slot(NodeFact node) {
            this.node = node;
            allocatable = amounts(node.allocatable());
            free = allocatable.clone();
        }
    }

    /** Nodes come before their pods. */
    MemberScheduler(List<Fact> facts) {
        for (Fact fact : facts) {
            if (fact instanceof NodeFact node) {
                slots.add(new Slot(node));
                byName.put(node.name(), slots.get(slots.size() - 1));
            } else if (fact instanceof PodFact pod) {
                count(pod, 1);
            }
        }
    }

    /** The Pod that the order has, once it is bound; empty if no node fits it. */
    Optional<PodFact> bind(Delegation order) {
        Delegation.Item item = order.objects().get(0);
        PodFact.Owner owner = new PodFact.Owner(order.attempt(), item.ref().id());
        return bind(item.document(), item.preferredNodes(), owner);
    }

    Optional<PodFact> bind(JsonNode document, List<String> preferred, PodFact.Owner owner) {
        String namespace = document.at("/metadata/namespace").asString();
        PodTemplate template = PodTemplates.read(Field.of(document), namespace);
        PodShape shape = template.shape();
        long[] demand = amounts(shape.requests());
        List<Slot> fitting = new ArrayList<>();
        for (int tried = 0; tried < slots.size() && fitting.size() < NODES_TO_SCORE; tried++) {
            next = (next + 1) % slots.size();
            if (fits(slots.get(next), template, demand)) {
                fitting.add(slots.get(next));
            }
        }
        String id = namespace + "/" + document.at("/metadata/name").asString();
        Optional<PodFact> bound = fitting.stream()
                .max(Comparator.comparing((Slot slot) -> preferred.contains(slot.node.name()))
                        .thenComparingDouble(slot -> left(slot, demand, 0) + left(slot, demand, 1)))
                .map(slot -> new PodFact(id, slot.node.name(), shape, 0, owner, false));
        bound.ifPresent(pod -> count(pod, 1));
        return bound;
    }

    void ended(PodFact pod) {
        count(pod, -1);
    }

    /** What an agent reports of a Pod that is bound, and has yet to start. */
    static Report report(Delegation order, PodFact pod) {
        Delegation.Item item = order.objects().get(0);
        PodStatus status = new PodStatus(item.ref().name(), pod.node(), "Pending", null, null);
        RunnableStatus runnable = new RunnableStatus(
                item.ref(), item.digest(), RunnableStatus.State.PENDING, 1, 0, null, null, null, List.of(status));
        return new Report.Progress(
                order.attempt(), order.revision(), true, Report.Start.BOUND, null, List.of(runnable));
    }

    private static boolean fits(Slot slot, PodTemplate pod, long[] demand) {
        for (int resource = 0; resource < demand.length; resource++) {
            if (demand[resource] > slot.free[resource]) {
                return false;
            }
        }
        for (Taint taint : slot.node.taints()) {
            if (taint.repels(pod.tolerations())) {
                return false;
            }
        }
        return !slot.node.unschedulable() && pod.nodeSelector().matches(slot.node);
    }

    private static double left(Slot slot, long[] demand, int resource) {
        return (double) (slot.free[resource] - demand[resource]) / slot.allocatable[resource];
    }

    private void count(PodFact pod, int sign) {
        long[] demand = amounts(pod.shape().requests());
        long[] free = byName.get(pod.node()).free;
        Arrays.setAll(free, resource -> free[resource] - sign * demand[resource]);
    }

    private static long[] amounts(Resources resources) {
        return RESOURCES.stream().mapToLong(resources::get).toArray();
    }
}
