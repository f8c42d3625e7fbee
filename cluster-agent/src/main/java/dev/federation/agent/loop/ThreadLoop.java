package dev.federation.agent.loop;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** The loop on real threads and real time. Once closed, it drops every task. */
public final class ThreadLoop implements AgentLoop, AutoCloseable {
    /**
     * Limits the queued tasks from other threads. The loop's own tasks and timers need no limit, since there are only a
     * few for each object.
     */
    static final int MAX_WAITING = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(ThreadLoop.class);

    private final Semaphore room = new Semaphore(MAX_WAITING, true);
    private final ThreadPoolExecutor loop =
            pool("agent-loop", 1, new LinkedBlockingQueue<>(), () -> thread = Thread.currentThread());
    private final ThreadPoolExecutor workers =
            pool("agent-worker", Integer.MAX_VALUE, new SynchronousQueue<>(), () -> {});
    private final RandomGenerator random = new Random();

    /** The loop's present thread. A task that throws ends that thread, and the pool starts another. */
    private volatile @Nullable Thread thread;

    /** Another thread waits here while the queue is full, and so stops reading its watch or socket. */
    @Override
    public void post(Runnable task) {
        if (Thread.currentThread().equals(thread)) {
            loop.execute(task);
            return;
        }
        room.acquireUninterruptibly();
        loop.execute(() -> {
            room.release();
            task.run();
        });
        if (loop.isShutdown()) {
            room.release();
        }
    }

    @Override
    public void postAfter(Duration delay, Runnable task) {
        CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, loop)
                .execute(task);
    }

    /** The task logs with the caller's MDC fields. */
    @Override
    public void offload(Runnable task) {
        Map<String, String> fields = MDC.getCopyOfContextMap();
        workers.execute(() -> {
            MDC.setContextMap(fields == null ? Map.of() : fields);
            task.run();
        });
    }

    @Override
    public Instant now() {
        return Instant.now();
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    /** Returns once the loop's last task has ended, so that the caller may then touch its state. */
    @Override
    public void close() {
        loop.shutdownNow();
        workers.shutdownNow();
        room.release(); // Wakes one thread that is blocked in post(), which then wakes the next.
        try {
            if (!loop.awaitTermination(5, TimeUnit.SECONDS) || !workers.awaitTermination(5, TimeUnit.SECONDS)) {
                LOG.warn("Stopping with a task still running");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static ThreadPoolExecutor pool(String name, int threads, BlockingQueue<Runnable> queue, Runnable onStart) {
        return new ThreadPoolExecutor(
                1,
                threads,
                30,
                TimeUnit.SECONDS,
                queue,
                task -> {
                    Thread thread = new Thread(
                            () -> {
                                onStart.run();
                                task.run();
                            },
                            name);
                    thread.setDaemon(true);
                    thread.setUncaughtExceptionHandler((dead, e) -> LOG.error("A task failed unexpectedly", e));
                    return thread;
                },
                new ThreadPoolExecutor.DiscardPolicy());
    }
}
