package dev.federation.server.feature.podlogs;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import reactor.core.publisher.Mono;

/** Runs blocking work on a few threads, which also bounds how many database connections that work takes. */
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
