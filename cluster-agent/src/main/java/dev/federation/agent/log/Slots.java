package dev.federation.agent.log;

import org.jspecify.annotations.Nullable;

/** Bounds the open requests of one kind, each of which costs a connection and its buffers. */
final class Slots {
    private final @Nullable Slots whole;
    private int free;

    Slots(int count) {
        this(count, null);
    }

    private Slots(int count, @Nullable Slots whole) {
        this.free = count;
        this.whole = whole;
    }

    /** At most this many of them, so that one attempt cannot take all. */
    Slots share(int count) {
        return new Slots(count, this);
    }

    boolean take() {
        if (free == 0 || (whole != null && !whole.take())) {
            return false;
        }
        free--;
        return true;
    }

    void giveBack() {
        free++;
        if (whole != null) {
            whole.giveBack();
        }
    }
}
