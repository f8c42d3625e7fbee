package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.NodeTable;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/** A filter, prepared for one pod in one cluster. Nodes are given by their slots. */
interface NodeCheck {

    /** For a pod that the filter does not restrict, wherever its other replicas go. */
    NodeCheck PASS = new NodeCheck() {
        @Override
        public boolean passes(int slot) {
            return true;
        }

        @Override
        public void retainPassing(BitSet slots, FailureCounter failures) {}

        @Override
        public boolean addPod(int slot) {
            return true;
        }
    };

    /** Receives how many nodes fail for a reason, which may be none. A node may fail for several reasons. */
    interface FailureCounter {
        void count(String reason, int nodes);
    }

    boolean passes(int slot);

    /** Removes from the set the nodes that fail, and counts why. */
    void retainPassing(BitSet slots, FailureCounter failures);

    /** The first node from this one on that passes, or -1. Override it where there is a faster way to skip. */
    default int next(int from, NodeTable nodes) {
        int slot = from;
        while (slot >= 0 && !passes(slot)) {
            slot = nodes.next(slot + 1);
        }
        return slot;
    }

    /**
     * Called after the pod has been assumed on this node. Returns whether the check is now valid for the pod's next
     * replica. If not, the filter prepares a new check.
     */
    default boolean addPod(int slot) {
        return false;
    }

    /** Both checks. The second is asked only about nodes that pass the first. */
    default NodeCheck andThen(NodeCheck second) {
        return AllChecks.of(List.of(this, second));
    }

    static NodeCheck of(IntPredicate passes, String reason) {
        return new NodeCheck() {
            @Override
            public boolean passes(int slot) {
                return passes.test(slot);
            }

            @Override
            public void retainPassing(BitSet slots, FailureCounter failures) {
                int before = slots.cardinality();
                for (int slot = slots.nextSetBit(0); slot >= 0; slot = slots.nextSetBit(slot + 1)) {
                    slots.set(slot, passes.test(slot));
                }
                failures.count(reason, before - slots.cardinality());
            }
        };
    }
}
