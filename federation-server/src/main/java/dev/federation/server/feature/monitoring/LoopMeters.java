package dev.federation.server.feature.monitoring;

import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.runtime.loop.LoopParticipant;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Meters for the loop's turns and commits, and for whether this server is active. */
@Component
final class LoopMeters implements LoopParticipant {
    private final Clock clock;
    private final Timer turns;
    private final Timer commits;
    private final Counter failures;
    private volatile long lastTurnNanos;

    LoopMeters(MeterRegistry registry, Lease lease) {
        Gauge.builder("federation.server.active", () -> lease.isHeld() ? 1 : 0)
                .description("Whether this server holds the lease")
                .register(registry);
        clock = registry.config().clock();
        lastTurnNanos = clock.monotonicTime();
        turns = Timer.builder("federation.turn")
                .description("One turn of the loop, its commit included")
                .serviceLevelObjectives(HistogramBuckets.STEPS)
                .register(registry);
        commits = Timer.builder("federation.commit")
                .description("The transaction of one turn")
                .serviceLevelObjectives(HistogramBuckets.STEPS)
                .register(registry);
        failures = Counter.builder("federation.turn.failures")
                .description("Turns after which the server had to reload from the database")
                .register(registry);
        TimeGauge.builder("federation.turn.age", () -> clock.monotonicTime() - lastTurnNanos, TimeUnit.NANOSECONDS)
                .description("Since the loop last finished a turn")
                .register(registry);
    }

    @Override
    public void timed(Duration turn, @Nullable Duration commit) {
        turns.record(turn);
        if (commit != null) {
            commits.record(commit);
        }
        lastTurnNanos = clock.monotonicTime();
    }

    @Override
    public void interrupted() {
        failures.increment();
    }
}
