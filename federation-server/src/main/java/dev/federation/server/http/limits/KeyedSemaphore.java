package dev.federation.server.http.limits;

import java.util.HashMap;
import java.util.Map;

/** Counts what each holder has open, up to a limit for each. */
public final class KeyedSemaphore {
    private final Map<String, Long> taken = new HashMap<>();
    private final long each;

    public KeyedSemaphore(long each) {
        this.each = each;
    }

    public synchronized boolean tryAcquire(String holder) {
        if (taken.getOrDefault(holder, 0L) >= each) {
            return false;
        }
        taken.merge(holder, 1L, Long::sum);
        return true;
    }

    public synchronized void release(String holder) {
        taken.computeIfPresent(holder, (unused, count) -> count == 1 ? null : count - 1);
    }
}
