package dev.federation.server.scheduling.nodefilter;

import java.util.List;
import java.util.function.IntPredicate;

/** A filter, prepared for one pod in one cluster. Nodes are given by their slots. */
interface NodeCheck {
    /** For a pod that the filter has nothing to say about. */
    NodeCheck PASS = of(slot -> true, "");

    boolean passes(int slot);

    /** Why a node that does not pass fails. */
    List<String> reasons(int slot);

    /** The first slot in the range that passes, or {@code end}. Override it where a tight loop can skip faster. */
    default int next(int from, int end) {
        int slot = from;
        while (slot < end && !passes(slot)) {
            slot++;
        }
        return slot;
    }

    static NodeCheck of(IntPredicate passes, String reason) {
        List<String> reasons = List.of(reason);
        return new NodeCheck() {
            @Override
            public boolean passes(int slot) {
                return passes.test(slot);
            }

            @Override
            public List<String> reasons(int slot) {
                return reasons;
            }
        };
    }
}
