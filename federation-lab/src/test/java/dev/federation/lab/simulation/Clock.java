package dev.federation.lab.simulation;

import dev.federation.lab.member.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.PriorityQueue;
import java.util.Queue;

/** Virtual time, one step after another. Steps that are due together run in the order given. */
final class Clock implements Timeline {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final int MOST_STEPS = 2_000_000;

    private final Queue<Step> steps = new PriorityQueue<>();
    private final Runnable afterEach;
    private long millis;
    private long given;
    private Instant now = START;

    private record Step(long millis, long number, Runnable work) implements Comparable<Step> {
        @Override
        public int compareTo(Step other) {
            return millis == other.millis ? Long.compare(number, other.number) : Long.compare(millis, other.millis);
        }
    }

    Clock(Runnable afterEach) {
        this.afterEach = afterEach;
    }

    @Override
    public Instant instant() {
        return now;
    }

    long elapsedMillis() {
        return millis;
    }

    @Override
    public void after(Duration delay, Runnable step) {
        after(delay.plusNanos(999_999).toMillis(), step);
    }

    void after(long delayMillis, Runnable step) {
        if (++given > MOST_STEPS) {
            throw new Broken(Settlement.NAME, "more than " + MOST_STEPS + " steps, so something spins");
        }
        steps.add(new Step(millis + Math.max(0, delayMillis), given, step));
    }

    /** A step may call this too, and is then like a thread that blocks while the world goes on. */
    void pass(long durationMillis) {
        long end = millis + durationMillis;
        while (!steps.isEmpty() && steps.element().millis() <= end) {
            Step step = steps.remove();
            advanceTo(step.millis());
            step.work().run();
            afterEach.run();
        }
        advanceTo(end);
    }

    private void advanceTo(long time) {
        if (time > millis) {
            millis = time;
            now = START.plusMillis(time);
        }
    }
}
