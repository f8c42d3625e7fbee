package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.NodeRule;
import dev.federation.server.core.scheduling.model.NodeTable;
import java.util.BitSet;
import java.util.function.BiConsumer;

/** A check that depends on the node alone, answered from the node table's cached bit set. */
final class CachedCheck implements NodeCheck {

    private final BitSet accepted;
    private final BiConsumer<BitSet, FailureCounter> reasons;

    CachedCheck(ClusterModel cluster, NodeRule rule, String reason) {
        this(cluster, rule, (failing, failures) -> failures.count(reason, failing.cardinality()));
    }

    /** {@code reasons} is given the failing nodes, and counts why they fail. */
    CachedCheck(ClusterModel cluster, NodeRule rule, BiConsumer<BitSet, FailureCounter> reasons) {
        this.accepted = cluster.nodes().acceptedBy(rule);
        this.reasons = reasons;
    }

    @Override
    public boolean passes(int slot) {
        return accepted.get(slot);
    }

    @Override
    public void retainPassing(BitSet slots, FailureCounter failures) {
        BitSet failing = (BitSet) slots.clone();
        failing.andNot(accepted);
        slots.and(accepted);
        reasons.accept(failing, failures);
    }

    @Override
    public int next(int from, NodeTable table) {
        return accepted.nextSetBit(from);
    }

    @Override
    public boolean addPod(int slot) {
        return true;
    }
}
