package dev.federation.server.core.scheduling.model;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.Taint;
import dev.federation.api.label.LabelSelector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's nodes, each in a numbered slot. A slot lasts while its node exists or a pod is on it, because a watch can
 * report a pod before its node, or after the node is gone.
 */
public final class NodeTable {
    private static final int CACHED_RULES = 256;
    private static final int MANY_NODES = 256;

    private final Map<String, Integer> slotsByName = new HashMap<>();
    private final NodeResources nodeResources = new NodeResources();
    private final BitSet taken = new BitSet();
    private final BitSet present = new BitSet();
    /** Least recently used first. */
    private Map<NodeRule, BitSet> accepted = new LinkedHashMap<>(16, 0.75f, true);

    private Map<String, Topology> topologies = new HashMap<>();
    /** By label, how many nodes have it. */
    private final Map<String, Integer> labelKeys = new HashMap<>();

    private final Map<List<Taint>, BitSet> byTaints = new HashMap<>();
    private final PodIndex podIndex = new PodIndex();
    private @Nullable NodeFact[] nodes = new NodeFact[0];
    private int[] podCounts = new int[0];

    private long steps;

    /** A measure of work: how often a pod was counted on a node, a node was put, or a search stopped at a node. */
    public long steps() {
        return steps;
    }

    public int count() {
        return present.cardinality();
    }

    /** The first slot from this one on that has a node, or -1. */
    public int next(int from) {
        steps++;
        return present.nextSetBit(from);
    }

    /** One more than the last slot that has a node. */
    public int end() {
        return present.length();
    }

    /** The node's slot, or -1 if there is no such node. */
    public int slotOf(String name) {
        Integer slot = slotsByName.get(name);
        return slot != null && present.get(slot) ? slot : -1;
    }

    /** Whether there is neither such a node, nor a pod on one. */
    public boolean isUnknown(String name) {
        return !slotsByName.containsKey(name);
    }

    public NodeFact node(int slot) {
        return requireNonNull(nodes[slot]);
    }

    public NodeResources resources() {
        return nodeResources;
    }

    public PodIndex podIndex() {
        return podIndex;
    }

    /** The slots that have nodes, in a new set. */
    public BitSet slots() {
        return (BitSet) present.clone();
    }

    /** Removes from the set the slots whose nodes fail the test. */
    public void retain(BitSet slots, Predicate<NodeFact> test) {
        for (int slot = slots.nextSetBit(0); slot >= 0; slot = slots.nextSetBit(slot + 1)) {
            slots.set(slot, test.test(node(slot)));
        }
    }

    /** The slots of the nodes whose labels match, in a new set. */
    public BitSet matching(LabelSelector selector) {
        BitSet slots = slots();
        selector.requirements()
                .forEach(requirement -> topology(requirement.key()).retain(slots, requirement));
        return slots;
    }

    /** The slots of the tainted nodes, by their taints, to be read only. */
    public Map<List<Taint>, BitSet> byTaints() {
        return byTaints;
    }

    /** The label's topology. It is built on first use, and node changes keep it current while it is cached. */
    public Topology topology(String label) {
        if (!labelKeys.containsKey(label)) {
            return new Topology();
        }
        Topology topology = topologies.get(label);
        if (topology == null) {
            topology = new Topology();
            for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
                topology.change(slot, null, node(slot).labels().get(label));
            }
            if (topologies.size() == CACHED_RULES) {
                topologies.clear();
            }
            topologies.put(label, topology);
        }
        return topology;
    }

    /** The slots of the nodes that the rule accepts, to be read only. Node changes keep cached results current. */
    public BitSet acceptedBy(NodeRule rule) {
        if (rule.isLarge()) {
            return rule.acceptedIn(this);
        }
        BitSet slots = accepted.get(rule);
        if (slots == null) {
            slots = rule.acceptedIn(this);
            if (accepted.size() == CACHED_RULES) {
                accepted.remove(accepted.keySet().iterator().next());
            }
            accepted.put(rule, slots);
        }
        return slots;
    }

    /** Counts a pod, bound or held, on a node. */
    public void occupy(String node, PodShape pod, boolean terminating) {
        int slot = slotFor(node);
        podCounts[slot]++;
        podIndex.add(slot, pod, terminating);
        nodeResources.use(slot, pod.requests(), 1);
    }

    /** Undoes {@link #occupy}. */
    public void vacate(String node, PodShape pod, boolean terminating) {
        int slot = requireNonNull(slotsByName.get(node));
        podCounts[slot]--;
        podIndex.remove(slot, pod, terminating);
        nodeResources.use(slot, pod.requests(), -1);
        releaseIfEmpty(node, slot);
    }

    /** Runs a what-if query on the table with these nodes added. No real node may have one of their names. */
    public <T> T with(List<NodeFact> added, Supplier<T> question) {
        Map<NodeRule, BitSet> realAccepted = accepted;
        Map<String, Topology> realTopologies = topologies;
        // For many nodes, building the few indexes that the query needs is quicker than updating all of them.
        boolean many = added.size() > MANY_NODES;
        if (many) {
            accepted = new LinkedHashMap<>(16, 0.75f, true);
            topologies = new HashMap<>();
        }
        added.forEach(this::put);
        try {
            return question.get();
        } finally {
            if (many) {
                accepted.clear();
                topologies.clear();
            }
            added.forEach(node -> remove(node.name()));
            accepted = realAccepted;
            topologies = realTopologies;
        }
    }

    Stream<NodeFact> all() {
        return present.stream().mapToObj(this::node);
    }

    /** Returns whether anything changed. */
    boolean put(NodeFact node) {
        int slot = slotFor(node.name());
        if (node.equals(nodes[slot])) {
            return false;
        }
        replace(slot, node);
        return true;
    }

    /** Returns whether anything changed. */
    boolean remove(String name) {
        int slot = slotOf(name);
        if (slot < 0) {
            return false;
        }
        replace(slot, null);
        releaseIfEmpty(name, slot);
        return true;
    }

    /** Sets or clears the slot's node, and updates the free resources and every index. */
    private void replace(int slot, @Nullable NodeFact node) {
        NodeFact old = nodes[slot];
        nodes[slot] = node;
        present.set(slot, node != null);
        if (old != null) {
            nodeResources.offer(slot, old.allocatable(), -1);
            old.labels()
                    .forEach((key, value) -> labelKeys.computeIfPresent(key, (same, had) -> had == 1 ? null : had - 1));
            byTaints.computeIfPresent(old.taints(), (taints, slots) -> {
                slots.clear(slot);
                return slots.isEmpty() ? null : slots;
            });
        }
        if (node != null) {
            nodeResources.offer(slot, node.allocatable(), 1);
            node.labels().forEach((key, value) -> labelKeys.merge(key, 1, Integer::sum));
            if (!node.taints().isEmpty()) {
                byTaints.computeIfAbsent(node.taints(), unused -> new BitSet()).set(slot);
            }
        }
        topologies.forEach((label, topology) -> topology.change(slot, valueOf(label, old), valueOf(label, node)));
        accepted.forEach((rule, slots) -> slots.set(slot, node != null && rule.accepts(node)));
    }

    private static @Nullable String valueOf(String label, @Nullable NodeFact node) {
        return node == null ? null : node.labels().get(label);
    }

    private int slotFor(String name) {
        steps++;
        Integer known = slotsByName.get(name);
        if (known != null) {
            return known;
        }
        int slot = taken.nextClearBit(0);
        if (slot == nodes.length) {
            int slots = slot + slot / 2 + 8;
            nodes = Arrays.copyOf(nodes, slots);
            podCounts = Arrays.copyOf(podCounts, slots);
            nodeResources.growTo(slots);
        }
        taken.set(slot);
        slotsByName.put(name, slot);
        return slot;
    }

    private void releaseIfEmpty(String name, int slot) {
        if (podCounts[slot] == 0 && !present.get(slot)) {
            slotsByName.remove(name);
            taken.clear(slot);
        }
    }
}
