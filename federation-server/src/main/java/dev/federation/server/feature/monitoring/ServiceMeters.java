package dev.federation.server.feature.monitoring;

import dev.federation.server.core.cache.WorkloadCounts;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.runtime.loop.LoopParticipant;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

/** Meters for what keeps services from being updated or moved: halted rollouts and paused failover. */
@Component
final class ServiceMeters implements LoopParticipant {
    private final Counter halts;
    private volatile int halted;
    private volatile boolean failoverPaused;

    ServiceMeters(MeterRegistry registry) {
        halts = Counter.builder("federation.rollout.halts")
                .description("Rollouts that came to a halt")
                .register(registry);
        Gauge.builder("federation.rollouts.halted", () -> halted)
                .description("Rollouts that are halted now")
                .register(registry);
        Gauge.builder("federation.failover.paused", () -> failoverPaused ? 1 : 0)
                .description("Whether most members are silent, so that nothing fails over")
                .register(registry);
    }

    void read(WorkloadCounts counts, boolean paused) {
        halted = counts.halted();
        failoverPaused = paused;
    }

    @Override
    public void ended(TurnChanges changes) {
        for (MetricEvent metric : changes.metricEvents()) {
            if (metric instanceof MetricEvent.Halted) {
                halts.increment();
            }
        }
    }

    @Override
    public void retired() {
        halted = 0;
        failoverPaused = false;
    }
}
