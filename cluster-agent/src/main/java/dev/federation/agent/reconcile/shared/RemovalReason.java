package dev.federation.agent.reconcile.shared;

import dev.federation.api.wire.ServerMessage;

/** Why objects are being removed. */
public enum RemovalReason {
    /** A new revision no longer has them. */
    DROPPED,
    DELETED,
    STOPPED,
    MOVED,
    WITHDRAWN;

    static RemovalReason of(ServerMessage.Remove.Cause cause) {
        return switch (cause) {
            case DELETED -> DELETED;
            case STOPPED -> STOPPED;
            case MOVED -> MOVED;
        };
    }

    /** Whether the user is done with the objects. Only then does Helm's {@code keep} policy apply to a runnable. */
    public boolean isFinal() {
        return this == DROPPED || this == DELETED;
    }

    public boolean letsRunsEnd() {
        return this == DROPPED || this == MOVED;
    }
}
