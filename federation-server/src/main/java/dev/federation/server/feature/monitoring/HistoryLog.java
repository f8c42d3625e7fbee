package dev.federation.server.feature.monitoring;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.text.Excerpt;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.workload.HistoryEntry;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.ops.logging.LogQueue;
import dev.federation.server.runtime.loop.LoopParticipant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.spi.LoggingEventBuilder;
import org.springframework.stereotype.Component;

/** Logs what happens to workloads and members. */
@Component
final class HistoryLog implements LoopParticipant {
    private static final Logger LOG = LoggerFactory.getLogger("dev.federation.history");
    private static final int LONGEST_MESSAGE = 1_000;

    private final LogQueue lines;

    HistoryLog(LogQueue lines) {
        this.lines = lines;
    }

    @Override
    public void ended(TurnChanges changes) {
        for (MetricEvent metric : changes.metricEvents()) {
            if (metric instanceof MetricEvent.ClusterStateChanged became) {
                lines.add(() -> write(became));
            }
        }
        for (WorkloadChange change : changes.workloads()) {
            Workload workload = change.after();
            for (HistoryEntry entry : change.history()) {
                // A member's own events come again with every connection.
                Level level = entry.source() == null ? Level.INFO : Level.DEBUG;
                if (LOG.isEnabledForLevel(level)) {
                    lines.add(() -> write(level, workload, entry));
                }
            }
        }
    }

    private static void write(MetricEvent.ClusterStateChanged became) {
        LOG.atLevel(became.state() == ClusterState.READY ? Level.INFO : Level.WARN)
                .addKeyValue("cluster", became.cluster())
                .addKeyValue("state", became.state().toString())
                .log(
                        "Cluster {} is {}: {}",
                        became.cluster(),
                        became.state(),
                        Excerpt.of(became.why(), LONGEST_MESSAGE));
    }

    private static void write(Level level, Workload workload, HistoryEntry entry) {
        String reason = Excerpt.of(entry.reason(), LONGEST_MESSAGE);
        LoggingEventBuilder line = LOG.atLevel(level)
                .addKeyValue("namespace", workload.key().namespace())
                .addKeyValue("workload", workload.key().name())
                .addKeyValue("workloadId", workload.id().toString())
                .addKeyValue("reason", reason);
        (entry.cluster() == null ? line : line.addKeyValue("cluster", entry.cluster()))
                .log("Workload {} {}: {}", workload.key(), reason, Excerpt.of(entry.message(), LONGEST_MESSAGE));
    }
}
