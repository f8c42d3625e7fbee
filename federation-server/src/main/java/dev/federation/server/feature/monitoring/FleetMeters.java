package dev.federation.server.feature.monitoring;

import dev.federation.server.core.fleet.MemberMetrics;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.runtime.loop.LoopParticipant;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.stereotype.Component;

/** Keeps one {@link ClusterMeters} for each member. It belongs to the loop's thread. */
@Component
final class FleetMeters implements LoopParticipant {
    private final MeterRegistry registry;
    private final Map<String, ClusterMeters> clusters = new HashMap<>();

    FleetMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public void ended(TurnChanges changes) {
        for (MetricEvent metric : changes.metricEvents()) {
            if (metric instanceof MetricEvent.Placed placed) {
                of(placed.cluster()).placed();
            } else if (metric instanceof MetricEvent.Withdrawn withdrawn) {
                of(withdrawn.cluster()).withdrawing(withdrawn.why());
            } else if (metric instanceof MetricEvent.ScalingUp scaling) {
                of(scaling.cluster()).scalingUp();
            } else if (metric instanceof MetricEvent.Evicted evicted) {
                of(evicted.cluster()).evicted(evicted.why());
            } else if (metric instanceof MetricEvent.Connected connected) {
                of(connected.cluster()).connected();
            }
        }
        changes.unregistered().forEach(this::forget);
    }

    /** Removes the clusters' series, since another server now reports them. */
    @Override
    public void retired() {
        read(List.of());
    }

    void read(List<MemberMetrics> fleet) {
        Set<String> gone = new HashSet<>(clusters.keySet());
        for (MemberMetrics metrics : fleet) {
            gone.remove(metrics.cluster());
            of(metrics.cluster()).read(metrics);
        }
        gone.forEach(this::forget);
    }

    private ClusterMeters of(String cluster) {
        return clusters.computeIfAbsent(cluster, name -> new ClusterMeters(registry, name));
    }

    private void forget(String cluster) {
        ClusterMeters meters = clusters.remove(cluster);
        if (meters != null) {
            meters.remove();
        }
    }
}
