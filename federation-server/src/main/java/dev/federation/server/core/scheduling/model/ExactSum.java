package dev.federation.server.core.scheduling.model;

/** A sum of longs, kept in 128 bits. Taking a huge amount away again leaves exactly what was there before. */
public final class ExactSum {
    private long high;
    private long low;

    public ExactSum(long first) {
        add(first);
    }

    public void add(long amount) {
        long before = low;
        low += amount;
        high += (amount >> (Long.SIZE - 1)) + (Long.compareUnsigned(low, before) < 0 ? 1 : 0);
    }

    boolean fitsLong() {
        return high == low >> (Long.SIZE - 1);
    }

    /** The sum, or the nearest long if it is beyond their range. */
    public long clamped() {
        if (fitsLong()) {
            return low;
        }
        return high < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }

    /** The sum, rounded but not clamped. */
    double rounded() {
        // Read as signed, a low half with its top bit set is 2^64 too small.
        return (high + (low < 0 ? 1 : 0)) * 0x1p64 + (double) low;
    }
}
