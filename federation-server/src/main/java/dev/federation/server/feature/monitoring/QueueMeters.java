package dev.federation.server.feature.monitoring;

import dev.federation.api.rest.Phase;
import dev.federation.server.core.cache.WorkloadCounts;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.runtime.loop.LoopParticipant;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;

/** Gauges of the unfinished workloads, as of the last reading. */
@Component
final class QueueMeters implements LoopParticipant {
    private static final Set<Phase> UNFINISHED = EnumSet.complementOf(EnumSet.of(Phase.SUCCEEDED, Phase.FAILED));

    private final Map<Phase, Integer> counts = new ConcurrentHashMap<>();
    private final Map<String, WorkloadCounts.Queue> queues = new ConcurrentHashMap<>();

    QueueMeters(MeterRegistry registry) {
        for (Phase phase : UNFINISHED) {
            Gauge.builder("federation.workloads", () -> counts.getOrDefault(phase, 0))
                    .description("Unfinished workloads")
                    .tag("phase", phase.toString())
                    .register(registry);
        }
        for (String reason : PendingReason.REASONS) {
            Gauge.builder("federation.queue.depth", () -> queue(reason).depth())
                    .description("Workloads whose latest revision has not gone to a cluster")
                    .tag("reason", reason)
                    .register(registry);
            TimeGauge.builder(
                            "federation.queue.oldest",
                            () -> queue(reason).oldest().toMillis(),
                            TimeUnit.MILLISECONDS)
                    .description("How long ago the oldest of them was submitted")
                    .tag("reason", reason)
                    .register(registry);
        }
    }

    void read(WorkloadCounts workloads, Instant now) {
        UNFINISHED.forEach(phase -> counts.put(phase, workloads.count(phase)));
        PendingReason.REASONS.forEach(reason -> queues.put(reason, workloads.queue(reason, now)));
    }

    @Override
    public void retired() {
        counts.clear();
        queues.clear();
    }

    private WorkloadCounts.Queue queue(String reason) {
        return queues.getOrDefault(reason, new WorkloadCounts.Queue(0, Duration.ZERO));
    }
}
