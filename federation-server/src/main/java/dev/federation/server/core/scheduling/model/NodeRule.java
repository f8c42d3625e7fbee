package dev.federation.server.core.scheduling.model;

import dev.federation.api.facts.NodeFact;
import java.util.BitSet;

/** A test that depends on the node alone. It must be a value, such as a record: it is the key of its cached result. */
public interface NodeRule {
    boolean accepts(NodeFact node);

    /** The result of a large rule is not cached, since every node that changes would have to be tried on it. */
    default boolean isLarge() {
        return false;
    }

    /**
     * The slots of the accepted nodes, in a new set. Override it if the table's indexes can avoid visiting each node.
     */
    default BitSet acceptedIn(NodeTable nodes) {
        BitSet slots = nodes.slots();
        nodes.retain(slots, this::accepts);
        return slots;
    }
}
