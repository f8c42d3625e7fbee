package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.model.PodIndex;
import dev.federation.server.core.scheduling.model.Topology;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A set of topology domains, perhaps of several labels. */
final class TopologyDomains {
    private final NodeTable nodes;
    private final Map<String, Marked> byLabel = new HashMap<>();

    /** The nodes of all the domains. */
    private final BitSet slots = new BitSet();

    private record Marked(Topology topology, BitSet domains, Set<PodIndex.Group> groups) {}

    TopologyDomains(NodeTable nodes) {
        this.nodes = nodes;
    }

    /** Adds the domains in which the group has pods. A pod on a node without the label is in none. */
    void add(String label, PodIndex.Group pods) {
        Marked marked = marked(label);
        if (marked.topology().end() > 0 && marked.groups().add(pods)) {
            pods.forEachSlot(slot -> add(marked, slot));
        }
    }

    /** Adds the node's domain. */
    void add(String label, int slot) {
        add(marked(label), slot);
    }

    /** The slots of the nodes that are in one of the domains, of any label. It grows as domains are added. */
    BitSet slots() {
        return slots;
    }

    private Marked marked(String label) {
        return byLabel.computeIfAbsent(
                label, unused -> new Marked(nodes.topology(label), new BitSet(), new HashSet<>()));
    }

    private void add(Marked marked, int slot) {
        int domain = marked.topology().domainOf(slot);
        if (domain != Topology.NONE && !marked.domains().get(domain)) {
            marked.domains().set(domain);
            marked.topology().mark(domain, slots, true);
        }
    }
}
