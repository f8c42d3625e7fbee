package dev.federation.agent.logs;

import org.jspecify.annotations.Nullable;

/** Bounds the open requests of one kind, each of which costs a connection and its buffers. */
final class RequestSlots {
    private final @Nullable RequestSlots parent;
    private int free;

    RequestSlots(int count) {
        this(count, null);
    }

    private RequestSlots(int count, @Nullable RequestSlots parent) {
        this.free = count;
        this.parent = parent;
    }

    /** A limit of {@code count} within this one, so that one attempt cannot take all slots. */
    RequestSlots share(int count) {
        return new RequestSlots(count, this);
    }

    boolean take() {
        if (free == 0 || (parent != null && !parent.take())) {
            return false;
        }
        free--;
        return true;
    }

    void giveBack() {
        free++;
        if (parent != null) {
            parent.giveBack();
        }
    }
}
