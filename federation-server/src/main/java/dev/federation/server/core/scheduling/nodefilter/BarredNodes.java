package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.NodeTable;
import java.util.BitSet;
import java.util.function.IntPredicate;

/**
 * A check that rules out a set of nodes, which a search passes over 64 at a time.
 *
 * @param onSeating brings the set up to date, and answers as {@link NodeCheck#followsSeating} does
 */
record BarredNodes(BitSet barred, String reason, IntPredicate onSeating) implements NodeCheck {
    @Override
    public boolean passes(int slot) {
        return !barred.get(slot);
    }

    @Override
    public void sift(BitSet slots, Tally failures) {
        int before = slots.cardinality();
        slots.andNot(barred);
        failures.count(reason, before - slots.cardinality());
    }

    @Override
    public int next(int from, NodeTable nodes) {
        int slot = from;
        while (slot >= 0 && barred.get(slot)) {
            slot = nodes.next(barred.nextClearBit(slot));
        }
        return slot;
    }

    @Override
    public boolean followsSeating(int slot) {
        return onSeating.test(slot);
    }
}
