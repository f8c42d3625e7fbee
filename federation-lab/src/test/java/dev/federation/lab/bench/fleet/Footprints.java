package dev.federation.lab.bench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.e2e.fleet.Installation;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What an installation's servers together, and its agents together, take up after each round of a soak. */
final class Footprints {
    /** Each with how far it may rise from the run's second quarter to its last, as pools come and go. */
    private static final List<Measure> MEASURES = List.of(
            new Measure("heap, MiB", "jvm_memory_used_bytes{area=\"heap\"", 1 << 20, 16),
            new Measure("threads", "jvm_threads_live_threads", 1, 20),
            new Measure("open files and sockets", "process_files_open_files", 1, 20));

    private final Installation installation;
    private final Map<Series, List<Long>> readings = new LinkedHashMap<>();

    private record Measure(String name, String metric, int unit, int slack) {}

    private record Series(String programs, Measure measure) {}

    Footprints(Installation installation) {
        this.installation = installation;
    }

    void measure(int submissions) throws IOException {
        read(
                "servers",
                installation.servers.stream()
                        .collect(Collectors.toMap(ServerProcess::pid, ServerProcess::managementPort)));
        read(
                "agents",
                installation.agents.values().stream().collect(Collectors.toMap(AgentProcess::pid, AgentProcess::port)));
        System.out.println("After " + submissions + " submissions:");
        readings.forEach((series, values) -> System.out.println(
                "  " + series.programs() + ", " + series.measure().name() + ": " + values));
    }

    void assertFlat() {
        readings.forEach((series, values) -> {
            int quarter = values.size() / 4;
            assertThat(quarter).as("the rounds in a quarter of the soak").isPositive();
            assertThat(Collections.min(values.subList(values.size() - quarter, values.size())))
                    .as("%s: %s", series, values)
                    .isLessThanOrEqualTo(Collections.min(values.subList(quarter, 2 * quarter))
                            + series.measure().slack());
        });
    }

    private void read(String programs, Map<Long, Integer> portsByPid) throws IOException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Map<Measure, Double> sums = new LinkedHashMap<>();
        for (Map.Entry<Long, Integer> program : portsByPid.entrySet()) {
            Command.run(0, Map.of(), List.of(jcmd, program.getKey().toString(), "GC.run"));
            MEASURES.forEach(measure ->
                    sums.merge(measure, Installation.metric(program.getValue(), measure.metric()), Double::sum));
        }
        sums.forEach(
                (measure, sum) -> readings.computeIfAbsent(new Series(programs, measure), unused -> new ArrayList<>())
                        .add(Math.round(sum / measure.unit())));
    }
}
