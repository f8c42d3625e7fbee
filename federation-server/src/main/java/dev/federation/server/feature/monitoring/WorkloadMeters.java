package dev.federation.server.feature.monitoring;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.runtime.loop.LoopParticipant;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Counts and times committed events. Every label value is registered at the start, or when its cluster is. */
@Component
final class WorkloadMeters implements LoopParticipant {
    private final MeterRegistry registry;
    private final Counter submissions;
    private final Counter succeeded;
    private final Counter failed;
    private final Timer placing;
    private final Timer parking;
    private final Timer submitToBound;
    private final Map<String, Counter> rejections = new HashMap<>();
    private final Map<MetricEvent.PermitEnd, Timer> permits = new EnumMap<>(MetricEvent.PermitEnd.class);
    private final Map<MetricEvent.RaceEnd, Counter> races = new EnumMap<>(MetricEvent.RaceEnd.class);

    WorkloadMeters(MeterRegistry registry) {
        this.registry = registry;
        submissions = Counter.builder("federation.submissions")
                .description("Revisions accepted")
                .register(registry);
        succeeded = finished("succeeded");
        failed = finished("failed");
        placing = decisions("placed");
        parking = decisions("parked");
        submitToBound = Timer.builder("federation.submit.to.bound")
                .description("From a submission until the pods of its first placement are bound")
                .serviceLevelObjectives(HistogramBuckets.WAITS)
                .register(registry);
        Scheduler.FILTERS.forEach(this::rejections);
        for (MetricEvent.PermitEnd end : MetricEvent.PermitEnd.values()) {
            permits.put(
                    end,
                    Timer.builder("federation.permit.wait")
                            .description("From asking a revision's checks until the wait ended")
                            .tag("outcome", MetricLabels.of(end))
                            .serviceLevelObjectives(HistogramBuckets.WAITS)
                            .register(registry));
        }
        for (MetricEvent.RaceEnd end : MetricEvent.RaceEnd.values()) {
            races.put(
                    end,
                    Counter.builder("federation.races")
                            .description("Races of candidates that have ended")
                            .tag("outcome", MetricLabels.of(end))
                            .register(registry));
        }
    }

    @Override
    public void ended(TurnChanges changes) {
        changes.metricEvents().forEach(this::count);
    }

    private void count(MetricEvent metric) {
        if (metric instanceof MetricEvent.Submitted) {
            submissions.increment();
        } else if (metric instanceof MetricEvent.Decided decided) {
            (decided.placed() ? placing : parking).record(decided.took());
            decided.filters().forEach(filter -> rejections(filter).increment());
        } else if (metric instanceof MetricEvent.Bound bound) {
            submitToBound.record(bound.after());
        } else if (metric instanceof MetricEvent.PermitEnded permit) {
            requireNonNull(permits.get(permit.how())).record(permit.after());
        } else if (metric instanceof MetricEvent.RaceEnded race) {
            requireNonNull(races.get(race.how())).increment();
        } else if (metric instanceof MetricEvent.Finished finished) {
            (finished.succeeded() ? succeeded : failed).increment();
        }
    }

    private Counter finished(String outcome) {
        return Counter.builder("federation.workloads.finished")
                .description("Revisions that have ended")
                .tag("outcome", outcome)
                .register(registry);
    }

    private Timer decisions(String outcome) {
        return Timer.builder("federation.decision")
                .description("Choosing a cluster for one request, or finding why there is none")
                .tag("outcome", outcome)
                .serviceLevelObjectives(HistogramBuckets.STEPS)
                .register(registry);
    }

    private Counter rejections(String filter) {
        return rejections.computeIfAbsent(
                filter,
                unused -> Counter.builder("federation.rejections")
                        .description("Clusters in which a filter objected to a request that fitted nowhere")
                        .tag("filter", filter)
                        .register(registry));
    }
}
