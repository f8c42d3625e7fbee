package dev.federation.server.scheduling.model;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The domains that one node label makes: nodes with the same value are in the same one. Domains count from 0. */
public final class Topology {
    /** The domain of a node that lacks the label. */
    public static final int NONE = -1;

    private final int[] domains;
    private final List<String> values;
    private final boolean complete;

    Topology(NodeTable nodes, String label) {
        Map<String, Integer> numbers = new LinkedHashMap<>();
        domains = new int[nodes.end()];
        Arrays.fill(domains, NONE);
        int labelled = 0;
        for (int slot = nodes.next(0); slot >= 0; slot = nodes.next(slot + 1)) {
            String value = nodes.node(slot).labels().get(label);
            if (value != null) {
                domains[slot] = numbers.computeIfAbsent(value, unused -> numbers.size());
                labelled++;
            }
        }
        values = List.copyOf(numbers.keySet());
        complete = labelled == nodes.count();
    }

    public int domainOf(int slot) {
        return slot < domains.length ? domains[slot] : NONE;
    }

    /** The label's value in each domain. */
    public List<String> values() {
        return values;
    }

    public boolean coversEveryNode() {
        return complete;
    }
}
