package dev.federation.server.feature.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.fleet.MemberMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClusterMetersTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final FleetMeters fleet = new FleetMeters(registry);

    @Test
    void aMemberWithAThousandResourcesHasFewSeriesAndThoseInUseAreAmongThem() {
        Map<String, Long> offered = new HashMap<>(Map.of("z.example/fpga", 4L));
        IntStream.range(0, 1000).forEach(i -> offered.put("a.example/" + i, 1L));

        fleet.read(List.of(metrics(offered, Map.of("z.example/fpga", 3L), Map.of("z.example/fpga", 1L))));

        assertThat(registry.find("federation.cluster.allocatable").gauges()).hasSize(32);
        assertThat(value("used", "z.example/fpga")).isEqualTo(2);
        assertThat(value("held", "z.example/fpga")).isEqualTo(1);
    }

    @Test
    void seriesGoWithTheirResourceAndWithTheirCluster() {
        fleet.read(List.of(metrics(Map.of("cpu", 1500L, "amd.com/gpu", 1L), Map.of(), Map.of())));
        assertThat(value("allocatable", "cpu")).isEqualTo(1.5);
        assertThat(value("allocatable", "amd.com/gpu")).isEqualTo(1);

        fleet.read(List.of(metrics(Map.of(), Map.of(), Map.of())));
        assertThat(value("allocatable", "cpu")).isZero();
        assertThat(registry.find("federation.cluster.allocatable")
                        .tag("resource", "amd.com/gpu")
                        .gauges())
                .isEmpty();

        fleet.read(List.of());
        assertThat(registry.getMeters()).isEmpty();
    }

    private double value(String name, String resource) {
        return registry.get("federation.cluster." + name)
                .tag("resource", resource)
                .gauge()
                .value();
    }

    private static MemberMetrics metrics(Map<String, Long> offered, Map<String, Long> used, Map<String, Long> held) {
        return new MemberMetrics(
                "east",
                ClusterState.READY,
                true,
                false,
                Duration.ZERO,
                1,
                0,
                0,
                false,
                new Resources(offered),
                new Resources(used),
                new Resources(held));
    }
}
