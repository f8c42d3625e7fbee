package dev.federation.server.monitoring;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.text.Excerpt;
import dev.federation.server.control.Changes;
import dev.federation.server.control.Occurrence;
import dev.federation.server.control.WorkloadChange;
import dev.federation.server.lifecycle.Note;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.loop.Participant;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.spi.LoggingEventBuilder;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * Logs what happens to workloads and members, on a thread of its own, so that a slow console cannot hold up the loop.
 */
@Component
final class HistoryLog implements Participant, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger("dev.federation.history");
    private static final int MAX_WAITING_LINES = 20_000;
    private static final int LONGEST_MESSAGE = 1_000;

    private final ThreadPoolExecutor writer;

    HistoryLog(MeterRegistry registry) {
        Counter dropped = Counter.builder("federation.history.lines.dropped")
                .description("Lines of history that were not logged, because the log could not keep up")
                .register(registry);
        writer = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_WAITING_LINES),
                new CustomizableThreadFactory("federation-history-"),
                (line, pool) -> dropped.increment());
    }

    @Override
    public void ended(Changes changes) {
        for (Occurrence occurrence : changes.occurrences()) {
            if (occurrence instanceof Occurrence.ClusterBecame became) {
                writer.execute(() -> write(became));
            }
        }
        for (WorkloadChange change : changes.workloads()) {
            Workload workload = change.after();
            for (Note note : change.notes()) {
                // A member's own events come again with every connection.
                Level level = note.source() == null ? Level.INFO : Level.DEBUG;
                if (LOG.isEnabledForLevel(level)) {
                    writer.execute(() -> write(level, workload, note));
                }
            }
        }
    }

    @Override
    public void close() throws InterruptedException {
        writer.shutdown();
        if (!writer.awaitTermination(1, TimeUnit.SECONDS)) {
            writer.shutdownNow();
        }
    }

    private static void write(Occurrence.ClusterBecame became) {
        LOG.atLevel(became.state() == ClusterState.READY ? Level.INFO : Level.WARN)
                .addKeyValue("cluster", became.cluster())
                .addKeyValue("state", became.state().toString())
                .log(
                        "Cluster {} is {}: {}",
                        became.cluster(),
                        became.state(),
                        Excerpt.of(became.why(), LONGEST_MESSAGE));
    }

    private static void write(Level level, Workload workload, Note note) {
        String reason = Excerpt.of(note.reason(), LONGEST_MESSAGE);
        LoggingEventBuilder line = LOG.atLevel(level)
                .addKeyValue("namespace", workload.key().namespace())
                .addKeyValue("workload", workload.key().name())
                .addKeyValue("workloadId", workload.id().toString())
                .addKeyValue("reason", reason);
        (note.cluster() == null ? line : line.addKeyValue("cluster", note.cluster()))
                .log("Workload {} {}: {}", workload.key(), reason, Excerpt.of(note.message(), LONGEST_MESSAGE));
    }
}
