package dev.federation.server.feature.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.engine.NamespaceAccounts;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NamespaceMetersTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final NamespaceMeters meters = new NamespaceMeters(registry);

    @Test
    void seriesFollowTheirNamespaceAndGoWithIt() {
        meters.read(List.of(account("ml", Map.of("cpu", 2500L, "nvidia.com/gpu", 0L), Map.of("cpu", 500L))));
        assertThat(value("quota", "cpu")).isEqualTo(2.5);
        assertThat(value("quota", "nvidia.com/gpu")).isZero();
        assertThat(value("used", "cpu")).isEqualTo(0.5);

        meters.read(List.of(account("ml", Map.of(), Map.of("cpu", 1000L))));
        assertThat(value("used", "cpu")).isEqualTo(1);
        assertThat(registry.find("federation.namespace.quota").gauges()).isEmpty();

        meters.retired();
        assertThat(registry.getMeters()).noneMatch(meter -> meter.getId().getTag("namespace") != null);
    }

    @Test
    void aFloodOfNamespacesAndResourcesHasFewSeriesAndHidesNoQuota() {
        Map<String, Long> used = new HashMap<>(Map.of("z.example/fpga", 3L));
        IntStream.range(0, 50).forEach(i -> used.put("a.example/" + i, 1L));
        List<NamespaceAccounts.Account> all = new ArrayList<>();
        IntStream.range(0, 500).forEach(i -> all.add(account("a" + i, Map.of(), used)));
        all.add(account("ml", Map.of("z.example/fpga", 4L), used));

        meters.read(all);

        assertThat(registry.find("federation.namespace.used").gauges()).hasSize(100 * 8);
        assertThat(value("used", "z.example/fpga")).isEqualTo(3);
        assertThat(registry.get("federation.namespaces.omitted").gauge().value())
                .isEqualTo(401);
    }

    private double value(String name, String resource) {
        return registry.get("federation.namespace." + name)
                .tags("namespace", "ml", "resource", resource)
                .gauge()
                .value();
    }

    private static NamespaceAccounts.Account account(String name, Map<String, Long> quota, Map<String, Long> used) {
        return new NamespaceAccounts.Account(new NamespaceTerms(name, new Resources(quota), 1), new Resources(used), 0);
    }
}
