package dev.federation.lab.member;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.TreeMap;

/** Time that passes only when the test says so. */
final class VirtualTime implements Timeline {
    private final TreeMap<Instant, Deque<Runnable>> steps = new TreeMap<>();
    private Instant now = Instant.EPOCH;

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public void after(Duration delay, Runnable step) {
        steps.computeIfAbsent(now.plus(delay), due -> new ArrayDeque<>()).add(step);
    }

    void pass(Duration duration) {
        Instant end = now.plus(duration);
        while (!steps.isEmpty() && !steps.firstKey().isAfter(end)) {
            now = steps.firstKey();
            steps.remove(now).forEach(Runnable::run);
        }
        now = end;
    }
}
