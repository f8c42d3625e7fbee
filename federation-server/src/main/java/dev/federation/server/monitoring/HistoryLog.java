package dev.federation.server.monitoring;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.text.Excerpt;
import dev.federation.server.control.Changes;
import dev.federation.server.control.Occurrence;
import dev.federation.server.control.WorkloadChange;
import dev.federation.server.lifecycle.Note;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.logging.LogQueue;
import dev.federation.server.loop.Participant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.spi.LoggingEventBuilder;
import org.springframework.stereotype.Component;

/** Logs what happens to workloads and members. */
@Component
final class HistoryLog implements Participant {
    private static final Logger LOG = LoggerFactory.getLogger("dev.federation.history");
    private static final int LONGEST_MESSAGE = 1_000;

    private final LogQueue lines;

    HistoryLog(LogQueue lines) {
        this.lines = lines;
    }

    @Override
    public void ended(Changes changes) {
        for (Occurrence occurrence : changes.occurrences()) {
            if (occurrence instanceof Occurrence.ClusterBecame became) {
                lines.add(() -> write(became));
            }
        }
        for (WorkloadChange change : changes.workloads()) {
            Workload workload = change.after();
            for (Note note : change.notes()) {
                // A member's own events come again with every connection.
                Level level = note.source() == null ? Level.INFO : Level.DEBUG;
                if (LOG.isEnabledForLevel(level)) {
                    lines.add(() -> write(level, workload, note));
                }
            }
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
