package dev.federation.lab.e2e.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.lab.process.Command;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoIT {
    static final String DEMO = Path.of("../demo").toAbsolutePath().normalize().toString();

    @Test
    void itShowsWhereEachExampleWentAndWhyOneCannotGoAnywhere() throws IOException {
        String output = Command.run(0, Map.of(), List.of(DEMO, "--once"));

        assertThat(output)
                .contains("simulated")
                .containsPattern("hello-job.yaml +sim-\\S+ +Succeeded")
                .containsPattern("failing-job.yaml +sim-\\S+ +Failed .*exit code 3")
                .containsPattern("web.yaml +sim-prod +Running")
                .containsPattern("gpu-job.yaml +sim-gpu +Succeeded")
                .containsPattern("too-big-job.yaml .*Pending")
                .contains("Insufficient cpu")
                .containsPattern("gated is Waiting.*\\s+.*sign-off.*\\s+Approving revision 1")
                .containsPattern("gated.yaml +sim-prod +Running");
    }

    @Test
    void theLinesThatItPrintsWorkAndStoppingItLeavesNoProcess() throws IOException {
        try (Command demo = new Command(Map.of(), List.of(DEMO))) {
            await().atMost(Duration.ofMinutes(5))
                    .until(() ->
                            demo.output().contains("Ctrl-C") || !demo.process().isAlive());
            String lines = demo.output()
                    .substring(demo.output().indexOf("  export "), demo.output().indexOf("Ctrl-C"));
            List<ProcessHandle> started =
                    new ArrayList<>(demo.process().descendants().toList());
            started.add(postgresOf(demo.process()));

            String replies = Command.run(0, Map.of("no_proxy", "127.0.0.1"), List.of("bash", "-ec", "cd ..\n" + lines));
            assertThat(replies).contains("sim-gpu", "\"phase\":\"Succeeded\"");
            assertThat(demo.output())
                    .containsPattern("(?s)(http://\\S+)/console/#token=(\\w+)\n.*URL=\\1 FEDERATION_TOKEN=\\2\n");

            demo.process().destroy();
            demo.awaitExit(143);
            assertGone(started);
        }
    }

    @Test
    void stoppingItWhileTheServerStartsLeavesNoProcess() throws IOException {
        try (Command demo = new Command(Map.of(), List.of(DEMO))) {
            ProcessHandle postgres = await().atMost(Duration.ofMinutes(5))
                    .ignoreException(NoSuchElementException.class)
                    .until(() -> postgresOf(demo.process()), ProcessHandle::isAlive);
            List<ProcessHandle> started =
                    new ArrayList<>(demo.process().descendants().toList());
            started.add(postgres);

            demo.process().destroy();

            assertThat(demo.awaitExit(143)).doesNotContain("demo:");
            assertGone(started);
        }
    }

    @ParameterizedTest
    @CsvSource({"--twice, unknown argument --twice", "--context, --context needs the name of a context"})
    void aWrongFlagGetsTheUsage(String flag, String complaint) throws IOException {
        assertThat(Command.run(2, Map.of(), List.of(DEMO, flag))).contains(complaint, "Usage: ./demo");
    }

    /** One that nobody has reaped yet counts as alive, but has no command any more. */
    private static void assertGone(List<ProcessHandle> processes) {
        await().untilAsserted(() -> assertThat(processes)
                .noneMatch(process -> process.info().command().isPresent()));
    }

    /** It detaches itself, and so is no descendant. */
    private static ProcessHandle postgresOf(Process demo) {
        Instant begun = demo.info().startInstant().orElseThrow();
        return ProcessHandle.allProcesses()
                .filter(process ->
                        process.info().commandLine().orElse("").matches(".*/federation-server-\\d+/.*/postgres -D .*"))
                .filter(process ->
                        !process.info().startInstant().orElse(Instant.MIN).isBefore(begun))
                .findFirst()
                .orElseThrow();
    }
}
