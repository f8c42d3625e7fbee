package dev.federation.server.runtime.agents;

import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/**
 * Builds snapshots in the order in which they began. If a fleet's snapshots shared the cores evenly, none would be
 * finished until all were, and each would take memory beside the snapshot that it replaces. A member whose next part
 * has not arrived holds no thread, so it delays nobody.
 */
@Component
final class SnapshotBuildQueue implements AutoCloseable {

    static final int BUILDERS = Math.max(2, Runtime.getRuntime().availableProcessors());

    private final AtomicLong positions = new AtomicLong();

    /** The executor's queue holds at most one part for each connection. */
    private final ThreadPoolExecutor builders = new ThreadPoolExecutor(
            BUILDERS,
            BUILDERS,
            0,
            TimeUnit.SECONDS,
            new PriorityBlockingQueue<>(BUILDERS, Comparator.comparingLong(part -> ((Part) part).position())),
            new CustomizableThreadFactory("federation-snapshots-"));

    private record Part(long position, Runnable work) implements Runnable {

        @Override
        public void run() {
            work.run();
        }
    }

    long nextPosition() {
        return positions.incrementAndGet();
    }

    /** Work that is cancelled before its turn is not done. */
    <T> Mono<T> submit(long position, Supplier<T> work) {
        return Mono.fromFuture(
                () -> CompletableFuture.supplyAsync(work, task -> builders.execute(new Part(position, task))));
    }

    @Override
    public void close() {
        builders.shutdownNow();
    }
}
