package dev.federation.server.feature.podlogs;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import reactor.core.publisher.Mono;

/** A few threads for blocking work, and so a bounded share of the database's connections. */
final class BlockingExecutor implements AutoCloseable {
    private static final int THREADS = 2;

    private final ExecutorService threads;

    BlockingExecutor(String name) {
        CustomizableThreadFactory factory = new CustomizableThreadFactory(name + "-");
        factory.setDaemon(true);
        threads = Executors.newFixedThreadPool(THREADS, factory);
    }

    /** Work that has begun is not interrupted when its subscriber cancels. */
    <T> Mono<T> call(Supplier<T> work) {
        return Mono.fromFuture(() -> CompletableFuture.supplyAsync(work, threads));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
