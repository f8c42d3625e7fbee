package dev.federation.server.feature.monitoring;

import dev.federation.server.runtime.loop.LoopParticipant;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

/** Counts the workloads that the server cannot handle. */
@Component
final class SetAsideMeter implements LoopParticipant {

    private volatile int count;

    SetAsideMeter(MeterRegistry registry) {
        Gauge.builder("federation.workloads.set.aside", () -> count)
                .description("Workloads that the server cannot handle, and leaves as they are")
                .register(registry);
    }

    void read(int setAside) {
        count = setAside;
    }

    @Override
    public void retired() {
        count = 0;
    }
}
