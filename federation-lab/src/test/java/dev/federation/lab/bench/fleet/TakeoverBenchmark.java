package dev.federation.lab.bench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.e2e.fleet.Installation;
import dev.federation.lab.e2e.fleet.Manifests;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Prints how long a standby takes to take over. It runs only with {@code -Dit.test=TakeoverBenchmark}. */
class TakeoverBenchmark {
    private static final int ROUNDS = 6;

    @Test
    void fromKillingTheActiveServerToAWriteThroughTheStandby() throws IOException {
        try (Installation installation = new Installation()) {
            installation.servers.forEach(server -> server.with("FEDERATION_LEASE_DURATION", "10s"));
            installation.start(List.of());
            for (int round = 0; round < ROUNDS; round++) {
                String name = "pod-" + round;
                ServerProcess active = installation.active();
                long startNanos = System.nanoTime();

                active.kill();
                JsonNode stored =
                        installation.insist("PUT", "/namespaces/ci/workloads/" + name, Manifests.pod(name, "1"));

                System.out.printf(
                        "Takeover: %.1f s, at a load average of %.1f%n",
                        (System.nanoTime() - startNanos) / 1e9,
                        ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
                assertThat(stored.path("name").asString()).isEqualTo(name);
                active.start();
            }
        }
    }
}
