package dev.federation.server.scheduling.nodefilter;

import dev.federation.server.scheduling.model.NodeTable;
import dev.federation.server.scheduling.model.Occupants;
import dev.federation.server.scheduling.model.Topology;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** A set of topology domains, perhaps of several labels. */
final class Domains {
    private final NodeTable nodes;
    private final Map<String, Marked> byLabel = new HashMap<>();

    private record Marked(Topology topology, BitSet domains) {}

    Domains(NodeTable nodes) {
        this.nodes = nodes;
    }

    /** Adds the domains in which the group has pods. A pod on a node without the label is in none. */
    void add(String label, Occupants.Group pods) {
        Marked marked = byLabel.computeIfAbsent(label, unused -> new Marked(nodes.topology(label), new BitSet()));
        pods.forEachSlot(slot -> {
            int domain = marked.topology().domainOf(slot);
            if (domain != Topology.NONE) {
                marked.domains().set(domain);
            }
        });
    }

    boolean isEmpty() {
        return byLabel.isEmpty()
                || byLabel.values().stream().allMatch(marked -> marked.domains().isEmpty());
    }

    boolean contains(String label, int slot) {
        Marked marked = byLabel.get(label);
        return marked != null && contains(marked, slot);
    }

    /** Whether the node is in one of the domains, of any label. */
    boolean contains(int slot) {
        for (Marked marked : byLabel.values()) {
            if (contains(marked, slot)) {
                return true;
            }
        }
        return false;
    }

    private static boolean contains(Marked marked, int slot) {
        int domain = marked.topology().domainOf(slot);
        return domain != Topology.NONE && marked.domains().get(domain);
    }
}
