package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

/**
 * A PersistentVolumeClaim.
 *
 * @param selectedNode the node for which the PVC's volume is being provisioned, or empty
 */
public record ClaimFact(String id, ClaimSpec spec, State state, String selectedNode) implements Fact {
    public static final String KIND = "PersistentVolumeClaim";

    public enum State {
        UNBOUND,
        BOUND,
        LOST,
        DELETING
    }

    public ClaimFact {
        requireNonNull(id);
        requireNonNull(spec);
        requireNonNull(state);
        requireNonNull(selectedNode);
    }

    @Override
    public Key key() {
        return new Key(KIND, id);
    }
}
