package dev.federation.server.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The packaged jar in a process of its own, on free loopback ports. */
public final class ServerProcess implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Pattern READY = Pattern.compile("the API is on port (\\d+)");

    private final Process process;
    private final Path output;

    /** Properties are written as {@code name=value}. */
    public ServerProcess(Path dataDir, List<String> properties, String... jvmOptions) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dserver.address=127.0.0.1",
                "-Dserver.port=0",
                "-Dmanagement.server.port=0",
                "-jar",
                "target/federation-server.jar",
                "--federation.data-dir=" + dataDir));
        command.addAll(1, List.of(jvmOptions));
        properties.forEach(property -> command.add("--" + property));
        output = Files.createTempFile("federation-server", ".log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }

    /** Waits until the server is ready, and returns its URL. */
    public String awaitUrl() throws IOException {
        await().atMost(PATIENCE)
                .until(() -> !process.isAlive() || READY.matcher(output()).find());
        Matcher ready = READY.matcher(output());
        assertThat(ready.find()).as(output()).isTrue();
        return "http://127.0.0.1:" + ready.group(1);
    }

    public int awaitExit() {
        await().atMost(PATIENCE).until(() -> !process.isAlive());
        return process.exitValue();
    }

    public String output() throws IOException {
        return Files.readString(output);
    }

    /** SIGKILL. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }

    /** SIGTERM. */
    public void stop() {
        process.destroy();
        awaitExit();
    }

    @Override
    public void close() throws IOException {
        stop();
        Files.delete(output);
    }
}
