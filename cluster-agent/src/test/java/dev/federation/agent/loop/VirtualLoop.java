package dev.federation.agent.loop;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.random.RandomGenerator;

/** Runs everything on the test's thread, and lets time pass only when told to. */
public final class VirtualLoop implements AgentLoop {
    private record Task(Instant at, long order, Runnable work) {}

    private final PriorityQueue<Task> tasks =
            new PriorityQueue<>(Comparator.comparing(Task::at).thenComparing(Task::order));
    private final Random random = new Random(1);
    private Instant now = Instant.EPOCH;
    private long posted;

    public void advance(Duration time) {
        Instant end = now.plus(time);
        while (!tasks.isEmpty() && !tasks.peek().at().isAfter(end)) {
            Task task = tasks.remove();
            now = task.at();
            task.work().run();
        }
        now = end;
    }

    @Override
    public void post(Runnable task) {
        postAfter(Duration.ZERO, task);
    }

    @Override
    public void postAfter(Duration delay, Runnable task) {
        tasks.add(new Task(now.plus(delay), posted++, task));
    }

    @Override
    public void offload(Runnable task) {
        post(task);
    }

    @Override
    public Instant now() {
        return now;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }
}
