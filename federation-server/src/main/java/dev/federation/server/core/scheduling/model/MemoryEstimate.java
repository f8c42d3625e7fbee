package dev.federation.server.core.scheduling.model;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the memory that a snapshot's facts take, from their {@code toString()}. That text contains every string,
 * and a comma for each field and element, so no kind of fact needs a rule of its own.
 */
final class MemoryEstimate {
    private static final int BYTES_PER_VALUE = 48;
    private static final int BYTES_PER_POD = 160;

    /** How many pods share each shape. A shape's memory is counted once. */
    private final IdentityHashMap<PodShape, Integer> shapes = new IdentityHashMap<>();

    private long bytes;

    long bytes() {
        return bytes;
    }

    /** Counts a fact with sign 1, and subtracts it with -1. A pod must have come from {@link FactInterner}. */
    void count(@Nullable Fact fact, int sign) {
        if (fact instanceof PodFact pod) {
            bytes += sign * (BYTES_PER_POD + pod.id().length() + pod.node().length() + of(pod.owner()));
            Integer pods = shapes.merge(pod.shape(), sign, (before, more) -> before + more == 0 ? null : before + more);
            if (pods == null || (sign > 0 && pods == 1)) {
                bytes += sign * of(pod.shape());
            }
        } else {
            bytes += sign * of(fact);
        }
    }

    private static long of(@Nullable Object record) {
        String text = record == null ? "" : record.toString();
        long values = 0;
        for (int comma = text.indexOf(','); comma >= 0; comma = text.indexOf(',', comma + 1)) {
            values++;
        }
        return text.length() + values * BYTES_PER_VALUE;
    }
}
