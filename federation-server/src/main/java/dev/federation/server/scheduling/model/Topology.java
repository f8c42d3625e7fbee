package dev.federation.server.scheduling.model;

import dev.federation.api.label.Requirement;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The domains that one node label makes: nodes with the same value are in the same one. Domains count from 0. */
public final class Topology {

    /** The domain of a node that lacks the label. */
    public static final int NONE = -1;

    private final Map<String, Domain> byValue = new HashMap<>();
    private final BitSet numbers = new BitSet();
    private final BitSet labelled = new BitSet();
    private int[] domains = new int[0];

    private static final class Domain {
        final int number;
        int nodes;

        Domain(int number) {
            this.number = number;
        }
    }

    Topology() {}

    public int domainOf(int slot) {
        return slot < domains.length ? domains[slot] : NONE;
    }

    /** One more than the highest domain. Some below it may have no node. */
    public int end() {
        return numbers.length();
    }

    /** The label's values, to be read only. */
    public Set<String> values() {
        return byValue.keySet();
    }

    /** The slots of the nodes that have the label, to be read only. */
    public BitSet labelled() {
        return labelled;
    }

    /** Takes out those whose nodes do not meet a requirement on this label. It reads each value, and no node. */
    void retain(BitSet slots, Requirement requirement) {
        byte[] accepted = new byte[end() + 1];
        accepted[NONE + 1] = (byte) (requirement.accepts(null) ? 1 : 0);
        boolean allAlike = true;
        for (Map.Entry<String, Domain> domain : byValue.entrySet()) {
            int index = domain.getValue().number + 1;
            accepted[index] = (byte) (requirement.accepts(domain.getKey()) ? 1 : 0);
            allAlike &= accepted[index] == accepted[NONE + 1];
        }
        if (allAlike) {
            slots.clear(0, accepted[NONE + 1] == 1 ? 0 : slots.length());
            return;
        }
        long[] words = new long[(domains.length + Long.SIZE - 1) / Long.SIZE];
        for (int word = 0; word < words.length; word++) {
            long bits = 0;
            for (int slot = word * Long.SIZE; slot < Math.min((word + 1) * Long.SIZE, domains.length); slot++) {
                bits |= (long) accepted[domains[slot] + 1] << slot;
            }
            words[word] = bits;
        }
        slots.and(BitSet.valueOf(words));
    }

    /** Each value is null where the slot had, or has, no node with the label. */
    void change(int slot, @Nullable String from, @Nullable String to) {
        if (slot >= domains.length) {
            int known = domains.length;
            domains = Arrays.copyOf(domains, slot + slot / 4 + 8);
            Arrays.fill(domains, known, domains.length, NONE);
        }
        Domain left = from == null ? null : byValue.get(from);
        if (left != null && --left.nodes == 0) {
            byValue.remove(from);
            numbers.clear(left.number);
        }
        labelled.set(slot, to != null);
        domains[slot] = NONE;
        if (to != null) {
            Domain entered = byValue.computeIfAbsent(to, unused -> new Domain(numbers.nextClearBit(0)));
            entered.nodes++;
            numbers.set(entered.number);
            domains[slot] = entered.number;
        }
    }
}
