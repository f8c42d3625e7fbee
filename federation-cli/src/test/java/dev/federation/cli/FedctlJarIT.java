package dev.federation.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FedctlJarIT extends ScriptedServerTestBase {
    private Process process;

    @AfterEach
    void endTheProcess() {
        process.destroyForcibly();
    }

    @Test
    void aSignalDuringTheSubmissionCancelsWhatThatCreates() throws Exception {
        server.reply(503, "{}").cancellation(202, workload("Failed", ", \"reason\": \"Cancelled\""));
        start("{apiVersion: batch/v1, kind: Job, metadata: {name: build}}", "run", "-f", "-");
        awaitLine("trying again");

        process.toHandle().destroy();
        awaitLine("cancelling default/build-");
        server.reply(201, workload("Placed", ""));

        awaitLine("is Failed on east (Cancelled)");
        assertThat(process.waitFor()).isEqualTo(143);
        assertThat(server.requests("/cancel?revision=2")).hasSize(1);
    }

    @Test
    void aSignalCancelsAnUpdateOfAServiceOnlyIfItKeepsServing() throws Exception {
        server.reply(200, workload("Failed", "").replace(": 2", ": 1")).reply(200, workload("Running", ""));
        server.cancellation(202, workload("Failed", ", \"message\": \"It is going back to revision 1\""));
        start(
                "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}",
                "run",
                "-f",
                "/dev/stdin",
                "--name",
                "web");
        awaitLine("is Running");

        process.toHandle().destroy();

        awaitLine("It is going back to revision 1");
        assertThat(process.waitFor()).isEqualTo(143);
        assertThat(server.requests("/cancel")).singleElement().asString().contains("keepServing=true", "revision=2");
    }

    @Test
    void aLogOfTwiceTheHeapStreamsThrough() throws Exception {
        int lines = 50_000;
        server.reply(201, workload("Placed", "")).reply(424, workload("Failed", ", \"exitCode\": 3"));
        server.stream(200, ("data: " + "x".repeat(999) + "\n\n").repeat(lines) + END);

        start("{apiVersion: batch/v1, kind: Job, metadata: {name: build}}", "run", "-f", "-");

        assertThat(process.getInputStream().transferTo(OutputStream.nullOutputStream()))
                .isEqualTo(lines * 1000L);
        assertThat(process.waitFor()).isEqualTo(3);
    }

    private void start(String manifest, String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder command =
                new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-Xmx24m", "-jar", "target/fedctl.jar");
        command.command().addAll(List.of(arguments));
        command.environment().remove("FEDERATION_CA_FILE");
        command.environment().putAll(environment);
        process = command.start();
        try (OutputStream input = process.getOutputStream()) {
            input.write(manifest.getBytes(UTF_8));
        }
    }

    private void awaitLine(String part) {
        assertThat(process.errorReader().lines().anyMatch(line -> line.contains(part)))
                .as(part)
                .isTrue();
    }
}
