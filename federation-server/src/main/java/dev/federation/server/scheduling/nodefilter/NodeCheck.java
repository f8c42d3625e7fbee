package dev.federation.server.scheduling.nodefilter;

import dev.federation.server.scheduling.model.NodeTable;
import java.util.List;
import java.util.function.IntPredicate;

/** A filter, prepared for one pod in one cluster. Nodes are given by their slots. */
interface NodeCheck {
    /** For a pod that the filter has nothing to say about. */
    NodeCheck PASS = of(slot -> true, "");

    boolean passes(int slot);

    /** Why a node that does not pass fails. */
    List<String> reasons(int slot);

    /** The first node from this one on that passes, or -1. Override it where there is a faster way to skip. */
    default int next(int from, NodeTable nodes) {
        int slot = from;
        while (slot >= 0 && !passes(slot)) {
            slot = nodes.next(slot + 1);
        }
        return slot;
    }

    /** Both checks. The second is asked only about nodes that pass the first. */
    default NodeCheck andThen(NodeCheck second) {
        NodeCheck first = this;
        if (first.equals(PASS) || second.equals(PASS)) {
            return first.equals(PASS) ? second : first;
        }
        return new NodeCheck() {
            @Override
            public boolean passes(int slot) {
                return first.passes(slot) && second.passes(slot);
            }

            @Override
            public List<String> reasons(int slot) {
                return first.passes(slot) ? second.reasons(slot) : first.reasons(slot);
            }
        };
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
