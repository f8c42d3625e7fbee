package dev.federation.lab.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The memory of a server that has nothing to do, and of its embedded PostgreSQL. */
final class Idle implements Bench.Benchmark {

    @Override
    public void run(Workbench bench) throws Exception {
        try (bench) {
            measure("Server and embedded PostgreSQL, idle", bench.server());
        }
        measure("  with no JVM flags", bench.server(List.of()));
    }

    private static void measure(String measure, Server server) throws IOException {
        server.register("member");
        server.readyClusters();
        server.metric("federation_turn_seconds_count");
        double both = Memory.settled(
                Duration.ofSeconds(30), () -> Memory.resident(server.process().pid()) + server.databaseMebibytes());
        Figures.print(measure, "%.0f MiB, of which PostgreSQL has %.0f", both, server.databaseMebibytes());
    }
}
