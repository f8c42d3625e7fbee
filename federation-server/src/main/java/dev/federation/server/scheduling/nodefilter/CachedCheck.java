package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.NodeFact;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.NodeRule;
import dev.federation.server.scheduling.model.NodeTable;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/** A check that depends on the node alone, answered from the node table's cached bit set. */
final class CachedCheck implements NodeCheck {
    private final NodeTable nodes;
    private final BitSet accepted;
    private final Function<NodeFact, String> reason;

    CachedCheck(ClusterModel cluster, NodeRule rule, Function<NodeFact, String> reason) {
        this.nodes = cluster.nodes();
        this.accepted = nodes.acceptedBy(rule);
        this.reason = reason;
    }

    @Override
    public boolean passes(int slot) {
        return accepted.get(slot);
    }

    @Override
    public List<String> reasons(int slot) {
        return List.of(reason.apply(nodes.node(slot)));
    }

    @Override
    public int next(int from, NodeTable table) {
        return accepted.nextSetBit(from);
    }
}
