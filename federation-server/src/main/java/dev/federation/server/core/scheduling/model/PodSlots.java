package dev.federation.server.core.scheduling.model;

import java.util.Arrays;
import java.util.function.IntConsumer;

/** The slots of some pods, one entry for each pod, in no order. Removing many entries takes linear time. */
final class PodSlots {
    /** How far from the end a removal searches. An entry that is further back is removed later, in a batch. */
    private static final int SEARCHED = 64;

    private static final int[] NONE = {};

    /** Twice the slot, plus one for a pod that is terminating. */
    private int[] entries = new int[1];

    private int size;

    /** The entries that have been removed but are still in {@code entries}. */
    private int[] removed = NONE;

    private int removedCount;

    int count() {
        return size - removedCount;
    }

    void add(int slot, boolean terminating) {
        if (size == entries.length) {
            sweep();
            entries = size * 2 > entries.length ? Arrays.copyOf(entries, size * 2) : entries;
        }
        entries[size++] = entry(slot, terminating);
    }

    /** Searches from the end, where the briefly assumed pods of a fit are. */
    void remove(int slot, boolean terminating) {
        int entry = entry(slot, terminating);
        for (int i = size - 1; i >= Math.max(0, size - SEARCHED); i--) {
            if (entries[i] == entry) {
                entries[i] = entries[--size];
                return;
            }
        }
        if (removedCount == removed.length) {
            removed = Arrays.copyOf(removed, removedCount * 2 + 1);
        }
        removed[removedCount++] = entry;
    }

    void forEach(boolean withTerminating, IntConsumer action) {
        sweep();
        for (int i = 0; i < size; i++) {
            if (withTerminating || entries[i] % 2 == 0) {
                action.accept(entries[i] / 2);
            }
        }
    }

    private void sweep() {
        if (removedCount == 0) {
            return;
        }
        int[] gone = new int[Arrays.stream(removed, 0, removedCount).max().orElseThrow() + 1];
        Arrays.stream(removed, 0, removedCount).forEach(entry -> gone[entry]++);
        int kept = 0;
        for (int i = 0; i < size; i++) {
            if (entries[i] < gone.length && gone[entries[i]] > 0) {
                gone[entries[i]]--;
            } else {
                entries[kept++] = entries[i];
            }
        }
        size = kept;
        removed = NONE;
        removedCount = 0;
    }

    private static int entry(int slot, boolean terminating) {
        return slot * 2 + (terminating ? 1 : 0);
    }
}
