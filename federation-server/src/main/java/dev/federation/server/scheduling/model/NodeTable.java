package dev.federation.server.scheduling.model;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodShape;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's nodes, each in a numbered slot. A slot lasts while its node exists or a pod is on it, since watches can
 * tell of a pod before its node, or after the node is gone.
 */
public final class NodeTable {
    private static final int CACHED_RULES = 256;

    private final Map<String, Integer> slotsByName = new HashMap<>();
    private final Room room = new Room();
    private final BitSet taken = new BitSet();
    private final BitSet present = new BitSet();
    /** Least recently used first. */
    private final Map<NodeRule, BitSet> accepted = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<String, Topology> topologies = new HashMap<>();
    private final Occupants occupants = new Occupants();
    private @Nullable NodeFact[] nodes = new NodeFact[0];
    private int[] podCounts = new int[0];

    public int count() {
        return present.cardinality();
    }

    /** The first slot from this one on that has a node, or -1. */
    public int next(int from) {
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

    public NodeFact node(int slot) {
        return requireNonNull(nodes[slot]);
    }

    public Room room() {
        return room;
    }

    public Occupants occupants() {
        return occupants;
    }

    /** It holds until a node changes. */
    public Topology topology(String label) {
        if (topologies.size() == CACHED_RULES) {
            topologies.clear();
        }
        return topologies.computeIfAbsent(label, unused -> new Topology(this, label));
    }

    /** The slots of the nodes that the rule accepts, to be read only. Node changes keep cached results current. */
    public BitSet acceptedBy(NodeRule rule) {
        BitSet slots = accepted.get(rule);
        if (slots == null) {
            slots = new BitSet(end());
            for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
                slots.set(slot, rule.accepts(node(slot)));
            }
            if (accepted.size() == CACHED_RULES) {
                accepted.remove(accepted.keySet().iterator().next());
            }
            accepted.put(rule, slots);
        }
        return slots;
    }

    /** Counts a pod, bound or held, on a node. */
    public void occupy(String node, PodShape pod, boolean terminating) {
        int slot = claim(node);
        podCounts[slot]++;
        occupants.add(slot, pod, terminating);
        room.use(slot, pod.requests(), 1);
    }

    /** Undoes {@link #occupy}. */
    public void vacate(String node, PodShape pod, boolean terminating) {
        int slot = requireNonNull(slotsByName.get(node));
        podCounts[slot]--;
        occupants.remove(slot, pod, terminating);
        room.use(slot, pod.requests(), -1);
        releaseIfEmpty(node, slot);
    }

    Stream<NodeFact> all() {
        return present.stream().mapToObj(this::node);
    }

    /** Returns whether anything changed. */
    boolean put(NodeFact node) {
        int slot = claim(node.name());
        NodeFact old = nodes[slot];
        if (node.equals(old)) {
            return false;
        }
        if (old != null) {
            room.offer(slot, old.allocatable(), -1);
        }
        if (old == null || !old.labels().equals(node.labels())) {
            topologies.clear();
        }
        nodes[slot] = node;
        present.set(slot);
        room.offer(slot, node.allocatable(), 1);
        accepted.forEach((rule, slots) -> slots.set(slot, rule.accepts(node)));
        return true;
    }

    /** Returns whether anything changed. */
    boolean remove(String name) {
        int slot = slotOf(name);
        if (slot < 0) {
            return false;
        }
        room.offer(slot, node(slot).allocatable(), -1);
        topologies.clear();
        nodes[slot] = null;
        present.clear(slot);
        accepted.values().forEach(slots -> slots.clear(slot));
        releaseIfEmpty(name, slot);
        return true;
    }

    private int claim(String name) {
        Integer known = slotsByName.get(name);
        if (known != null) {
            return known;
        }
        int slot = taken.nextClearBit(0);
        if (slot == nodes.length) {
            int slots = slot + slot / 2 + 8;
            nodes = Arrays.copyOf(nodes, slots);
            podCounts = Arrays.copyOf(podCounts, slots);
            room.growTo(slots);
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
