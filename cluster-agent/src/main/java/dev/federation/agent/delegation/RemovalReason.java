package dev.federation.agent.delegation;

import dev.federation.api.wire.ServerMessage;

/** Why the objects go. */
enum RemovalReason {
    /** A revision no longer has them. */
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

    /** Whether the user is done with the objects, so that Helm's resource policy holds. */
    boolean isFinal() {
        return this == DROPPED || this == DELETED;
    }

    boolean letsRunsEnd() {
        return this == DROPPED || this == MOVED;
    }
}
