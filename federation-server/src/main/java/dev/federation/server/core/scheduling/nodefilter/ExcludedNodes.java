package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.NodeTable;
import java.util.BitSet;
import java.util.function.IntPredicate;

/**
 * A check that rules out a set of nodes, which a search skips 64 at a time.
 *
 * @param onAssumedPod updates the set after a pod is assumed, and returns what {@link NodeCheck#addPod} should
 */
record ExcludedNodes(BitSet excluded, String reason, IntPredicate onAssumedPod) implements NodeCheck {
    @Override
    public boolean passes(int slot) {
        return !excluded.get(slot);
    }

    @Override
    public void retainPassing(BitSet slots, FailureCounter failures) {
        int before = slots.cardinality();
        slots.andNot(excluded);
        failures.count(reason, before - slots.cardinality());
    }

    @Override
    public int next(int from, NodeTable nodes) {
        int slot = from;
        while (slot >= 0 && excluded.get(slot)) {
            slot = nodes.next(excluded.nextClearBit(slot));
        }
        return slot;
    }

    @Override
    public boolean addPod(int slot) {
        return onAssumedPod.test(slot);
    }
}
