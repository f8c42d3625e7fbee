package dev.federation.server.feature.monitoring;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.fleet.MemberMetrics;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.workload.EvictionReason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One member's series. They exist from its registration until its removal. */
final class ClusterMeters {
    /** Bounded, since nodes may name any resources, and each resource makes three series. */
    private static final int MAX_RESOURCES = 32;

    private static final List<String> ALWAYS =
            List.of(Resources.CPU, Resources.MEMORY, Resources.PODS, "nvidia.com/gpu");

    private final MeterRegistry registry;
    private final Tags cluster;
    private final List<Meter> meters = new ArrayList<>();
    private final Map<String, List<Meter>> byResource = new HashMap<>();
    private final Map<MetricEvent.WithdrawalCause, Counter> withdrawals =
            new EnumMap<>(MetricEvent.WithdrawalCause.class);
    private final Map<EvictionReason, Counter> evictions = new EnumMap<>(EvictionReason.class);
    private final Counter placements;
    private final Counter scaleUps;
    private final Counter connections;
    private volatile MemberMetrics metrics;

    ClusterMeters(MeterRegistry registry, String name) {
        this.registry = registry;
        cluster = Tags.of("cluster", name);
        metrics = new MemberMetrics(
                name,
                ClusterState.PENDING,
                false,
                false,
                Duration.ZERO,
                0,
                0,
                0,
                false,
                Resources.NONE,
                Resources.NONE,
                Resources.NONE);
        placements = counter("federation.placements", "Attempts ordered to run", cluster);
        scaleUps = counter("federation.scale.ups", "Placements and updates that counted on nodes to come", cluster);
        connections = counter("federation.cluster.connections", "Connections that its agent has made", cluster);
        for (MetricEvent.WithdrawalCause why : MetricEvent.WithdrawalCause.values()) {
            withdrawals.put(
                    why,
                    counter(
                            "federation.second.thoughts",
                            "Attempts withdrawn to try another cluster",
                            cluster.and("cause", MetricLabels.of(why))));
        }
        for (EvictionReason why : EvictionReason.values()) {
            evictions.put(
                    why,
                    counter(
                            "federation.evictions",
                            "Attempts that were told to leave",
                            cluster.and("reason", MetricLabels.of(why))));
        }
        for (ClusterState state : ClusterState.values()) {
            meters.add(gauge(
                    "state",
                    "1 for its present state",
                    Tags.of("state", state.toString()),
                    now -> now.state() == state ? 1 : 0));
        }
        meters.add(gauge("connected", "Whether its agent is connected", Tags.empty(), now -> now.connected() ? 1 : 0));
        meters.add(gauge("cordoned", "Whether it is cordoned", Tags.empty(), now -> now.cordoned() ? 1 : 0));
        meters.add(gauge("nodes", "Its nodes", Tags.empty(), MemberMetrics::nodes));
        meters.add(gauge(
                "workloads", "Workloads that have room or objects there", Tags.empty(), MemberMetrics::workloads));
        meters.add(gauge("leaving", "Attempts there that wait to be replaced", Tags.empty(), MemberMetrics::leaving));
        meters.add(gauge(
                "keeps.room",
                "Whether room that frees is kept for one workload",
                Tags.empty(),
                now -> now.keepsRoom() ? 1 : 0));
        meters.add(gauge(
                "snapshot.age.seconds",
                "Since its agent last vouched for its snapshot",
                Tags.empty(),
                now -> now.snapshotAge().toMillis() / 1000.0));
    }

    void placed() {
        placements.increment();
    }

    void scalingUp() {
        scaleUps.increment();
    }

    void evicted(EvictionReason why) {
        requireNonNull(evictions.get(why)).increment();
    }

    void connected() {
        connections.increment();
    }

    void withdrawing(MetricEvent.WithdrawalCause why) {
        requireNonNull(withdrawals.get(why)).increment();
    }

    void read(MemberMetrics fresh) {
        metrics = fresh;
        // Resources that are in use come first, so that many idle ones cannot hide an accelerator.
        Set<String> shown = Stream.concat(
                        ALWAYS.stream(),
                        fresh.allocatable().amounts().keySet().stream()
                                .sorted(Comparator.comparing((String resource) ->
                                                fresh.used().get(resource) == 0)
                                        .thenComparing(Comparator.naturalOrder())))
                .distinct()
                .limit(MAX_RESOURCES)
                .collect(Collectors.toSet());
        for (String resource : Set.copyOf(byResource.keySet())) {
            if (!shown.contains(resource)) {
                requireNonNull(byResource.remove(resource)).forEach(registry::remove);
            }
        }
        shown.forEach(resource -> byResource.computeIfAbsent(resource, this::gaugesOf));
    }

    void remove() {
        meters.forEach(registry::remove);
        byResource.values().forEach(gauges -> gauges.forEach(registry::remove));
    }

    private List<Meter> gaugesOf(String resource) {
        Tags tags = Tags.of("resource", resource);
        double perUnit = MetricUnits.perUnit(resource);
        return List.of(
                gauge(
                        "allocatable",
                        "What its nodes offer",
                        tags,
                        now -> now.allocatable().get(resource) / perUnit),
                gauge(
                        "used",
                        "What its bound pods request",
                        tags,
                        now -> Math.max(0, now.used().get(resource) - now.held().get(resource)) / perUnit),
                gauge(
                        "held",
                        "What is kept for pods that are not bound yet",
                        tags,
                        now -> now.held().get(resource) / perUnit));
    }

    private Counter counter(String name, String description, Tags tags) {
        Counter counter =
                Counter.builder(name).description(description).tags(tags).register(registry);
        meters.add(counter);
        return counter;
    }

    private Meter gauge(String name, String description, Tags tags, ToDoubleFunction<MemberMetrics> value) {
        return Gauge.builder("federation.cluster." + name, () -> value.applyAsDouble(metrics))
                .description(description)
                .tags(cluster.and(tags))
                .register(registry);
    }
}
