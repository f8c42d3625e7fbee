package dev.federation.server.core.scheduling.model;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * How much of one resource is free on each node, by slot. It can be negative. Each block of 64 slots has a lower and an
 * upper bound, so that blocks of only full nodes, or only free ones, need not be read.
 */
public final class ResourceColumn {

    public static final int BLOCK = Long.SIZE;

    /** For a resource that no node or pod has named. */
    static final ResourceColumn NOTHING = new ResourceColumn(0);

    final ExactSum allocatable = new ExactSum(0);
    final ExactSum used = new ExactSum(0);

    private long[] free = new long[0];

    /** The exact amounts for slots whose pods request so much that {@code free} is clamped. Usually empty. */
    private final Map<Integer, ExactSum> overflowed = new HashMap<>();

    /** The bounds of each block. A change only widens them, and the next read of the block makes them exact again. */
    private long[] floors = new long[0];

    private long[] ceilings = new long[0];
    private boolean[] widened = new boolean[0];

    ResourceColumn(int slots) {
        growTo(slots);
    }

    public long free(int slot) {
        return slot < free.length ? free[slot] : 0;
    }

    /** One bit for each slot of the block that has less than this amount, which is positive. */
    public long lacking(int block, long amount) {
        if (block >= ceilings.length || ceilings[block] < amount) {
            return -1L;
        }
        if (floors[block] >= amount) {
            return 0;
        }
        if (widened[block]) {
            narrow(block);
        }
        long lacking = 0;
        for (int bit = 0; bit < BLOCK; bit++) {
            // Uses the sign bit to avoid a branch. The difference can overflow only if the free amount is negative.
            long there = free[block * BLOCK + bit];
            lacking |= (((there - amount) | there) >>> (Long.SIZE - 1)) << bit;
        }
        return lacking;
    }

    private void narrow(int block) {
        long floor = Long.MAX_VALUE;
        long ceiling = Long.MIN_VALUE;
        for (int slot = block * BLOCK; slot < (block + 1) * BLOCK; slot++) {
            floor = Math.min(floor, free[slot]);
            ceiling = Math.max(ceiling, free[slot]);
        }
        floors[block] = floor;
        ceilings[block] = ceiling;
        widened[block] = false;
    }

    void change(int slot, long amount) {
        long sum = free[slot] + amount;
        boolean wraps = (sum < free[slot]) != (amount < 0);
        free[slot] = wraps || !overflowed.isEmpty() ? addExactly(slot, amount) : sum;
        widened[slot / BLOCK] = true;
        floors[slot / BLOCK] = Math.min(floors[slot / BLOCK], free[slot]);
        ceilings[slot / BLOCK] = Math.max(ceilings[slot / BLOCK], free[slot]);
    }

    private long addExactly(int slot, long amount) {
        ExactSum sum = overflowed.computeIfAbsent(slot, unused -> new ExactSum(free[slot]));
        sum.add(amount);
        if (sum.fitsLong()) {
            overflowed.remove(slot);
        }
        return sum.clamped();
    }

    void growTo(int slots) {
        int blocks = (slots + BLOCK - 1) / BLOCK;
        free = Arrays.copyOf(free, blocks * BLOCK);
        floors = Arrays.copyOf(floors, blocks);
        ceilings = Arrays.copyOf(ceilings, blocks);
        widened = Arrays.copyOf(widened, blocks);
    }
}
