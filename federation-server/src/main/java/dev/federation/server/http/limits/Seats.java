package dev.federation.server.http.limits;

import java.util.HashMap;
import java.util.Map;

/** Counts what each holder has open, up to a limit for each. */
public final class Seats {
    private final Map<String, Long> taken = new HashMap<>();
    private final long each;

    public Seats(long each) {
        this.each = each;
    }

    public synchronized boolean tryTake(String holder) {
        if (taken.getOrDefault(holder, 0L) >= each) {
            return false;
        }
        taken.merge(holder, 1L, Long::sum);
        return true;
    }

    public synchronized void leave(String holder) {
        taken.computeIfPresent(holder, (unused, count) -> count == 1 ? null : count - 1);
    }
}
