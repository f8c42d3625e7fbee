package dev.federation.agent.reconcile.shared;

import dev.federation.agent.loop.AgentLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs blocking work off the loop, a bounded number at a time and in order of arrival. */
public final class WorkerPool {
    private static final int MAX_RUNNING = 64;

    private final AgentLoop loop;

    /** At most one entry for each attempt, reservation, pod with a finalizer, and request about strays. */
    private final Deque<Runnable> waiting = new ArrayDeque<>();

    private int running;

    public WorkerPool(AgentLoop loop) {
        this.loop = loop;
    }

    /** {@code work} returns a task to run on the loop. If it throws, {@code failed} runs on the loop instead. */
    public void run(Supplier<Runnable> work, Consumer<RuntimeException> failed) {
        waiting.addLast(() -> {
            try {
                loop.post(work.get());
            } catch (RuntimeException e) {
                loop.post(() -> failed.accept(e));
            } finally {
                loop.post(() -> {
                    running--;
                    startNext();
                });
            }
        });
        startNext();
    }

    private void startNext() {
        if (running < MAX_RUNNING && !waiting.isEmpty()) {
            running++;
            loop.offload(waiting.removeFirst());
        }
    }
}
