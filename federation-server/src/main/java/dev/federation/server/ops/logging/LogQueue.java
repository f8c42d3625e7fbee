package dev.federation.server.ops.logging;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Writes lines in order on a thread of its own, so that a slow console holds up neither the loop nor a request. */
@Component
public final class LogQueue implements AutoCloseable {
    private static final int MAX_WAITING_LINES = 20_000;

    private final ThreadPoolExecutor writer;

    LogQueue(MeterRegistry registry) {
        Counter dropped = Counter.builder("federation.log.lines.dropped")
                .description("Lines of history or audit that were not logged, because the log could not keep up")
                .register(registry);
        writer = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_WAITING_LINES),
                new CustomizableThreadFactory("federation-log-"),
                (line, pool) -> dropped.increment());
    }

    /** Never blocks. */
    public void add(Runnable line) {
        writer.execute(line);
    }

    @Override
    public void close() throws InterruptedException {
        writer.shutdown();
        if (!writer.awaitTermination(1, TimeUnit.SECONDS)) {
            writer.shutdownNow();
        }
    }
}
