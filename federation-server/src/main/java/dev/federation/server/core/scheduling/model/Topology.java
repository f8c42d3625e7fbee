package dev.federation.server.core.scheduling.model;

import dev.federation.api.label.Requirement;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

    /** Both are built on first use after a node has changed. */
    private @Nullable DomainSlots members;

    private @Nullable List<String> numeric;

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

    /** Adds the slots of the domain's nodes to the set, or takes them out. */
    public void mark(int domain, BitSet slots, boolean marked) {
        if (members == null) {
            members = new DomainSlots(domains, end());
        }
        members.mark(domain, slots, marked);
    }

    /** Removes from the set the slots whose nodes fail a requirement on this label. It reads no node. */
    void retain(BitSet slots, Requirement requirement) {
        switch (requirement.operator()) {
            case EXISTS -> slots.and(labelled);
            case DOES_NOT_EXIST -> slots.andNot(labelled);
            case IN -> slots.and(slotsOf(requirement.values()));
            case NOT_IN -> slots.andNot(slotsOf(requirement.values()));
            case GT, LT ->
                slots.and(slotsOf(
                        numericValues().stream().filter(requirement::accepts).toList()));
        }
    }

    private BitSet slotsOf(List<String> values) {
        BitSet slots = new BitSet();
        for (String value : values) {
            Domain domain = byValue.get(value);
            if (domain != null) {
                mark(domain.number, slots, true);
            }
        }
        return slots;
    }

    private List<String> numericValues() {
        if (numeric == null) {
            numeric = byValue.keySet().stream().filter(Requirement::mayBeNumber).toList();
        }
        return numeric;
    }

    /** Moves a slot between domains. A value is null if the slot had, or now has, no node with the label. */
    void change(int slot, @Nullable String from, @Nullable String to) {
        if (Objects.equals(from, to)) {
            return;
        }
        members = null;
        numeric = null;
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
