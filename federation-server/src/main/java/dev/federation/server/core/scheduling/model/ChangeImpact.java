package dev.federation.server.core.scheduling.model;

/** What a change to a snapshot may mean for work that waits. */
public enum ChangeImpact {
    /** Nothing changed. */
    NONE,
    /** A pod arrived, which makes no room. */
    PODS,
    /** Nodes, the room on them, or the rules for pods and volumes changed. */
    ROOM,
    /** Anything may be different. */
    RULES;

    public ChangeImpact or(ChangeImpact other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
