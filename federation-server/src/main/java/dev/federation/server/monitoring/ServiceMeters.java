package dev.federation.server.monitoring;

import dev.federation.server.control.Census;
import dev.federation.server.control.Changes;
import dev.federation.server.control.Occurrence;
import dev.federation.server.loop.Participant;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

/** What stops services from being updated or moved. */
@Component
final class ServiceMeters implements Participant {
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

    void read(Census census, boolean paused) {
        halted = census.halted();
        failoverPaused = paused;
    }

    @Override
    public void ended(Changes changes) {
        for (Occurrence occurrence : changes.occurrences()) {
            if (occurrence instanceof Occurrence.Halted) {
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
