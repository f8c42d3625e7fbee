package dev.federation.server.scheduling.model;

import dev.federation.api.facts.NodeFact;

/** A test that depends on the node alone. It must be a value, such as a record: it is the key of its cached result. */
public interface NodeRule {
    boolean accepts(NodeFact node);
}
