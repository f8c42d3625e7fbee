package dev.federation.agent.loop;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** The loop on real threads and real time. Once closed, it drops every task. */
public final class ThreadLoop implements Loop, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadLoop.class);

    private final ThreadPoolExecutor loop = pool("agent-loop", 1, new LinkedBlockingQueue<>());
    private final ThreadPoolExecutor workers = pool("agent-worker", Integer.MAX_VALUE, new SynchronousQueue<>());
    private final RandomGenerator random = new Random();

    @Override
    public void post(Runnable task) {
        loop.execute(task);
    }

    @Override
    public void postAfter(Duration delay, Runnable task) {
        CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, loop)
                .execute(task);
    }

    /** The task's log lines get the fields that the caller's have. */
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
        try {
            if (!loop.awaitTermination(5, TimeUnit.SECONDS) || !workers.awaitTermination(5, TimeUnit.SECONDS)) {
                LOG.warn("Stopping with a task still running");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static ThreadPoolExecutor pool(String name, int threads, BlockingQueue<Runnable> queue) {
        return new ThreadPoolExecutor(
                1,
                threads,
                30,
                TimeUnit.SECONDS,
                queue,
                task -> {
                    Thread thread = new Thread(task, name);
                    thread.setDaemon(true);
                    thread.setUncaughtExceptionHandler((dead, e) -> LOG.error("A task failed unexpectedly", e));
                    return thread;
                },
                new ThreadPoolExecutor.DiscardPolicy());
    }
}
