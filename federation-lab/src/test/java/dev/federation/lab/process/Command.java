package dev.federation.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A command line, run as a user would run it. */
public final class Command implements AutoCloseable {
    private final Process process;
    private final Path output;

    /** Its standard output and standard error are read as one. */
    public Command(Map<String, String> environment, List<String> words) throws IOException {
        output = Files.createTempFile("federation-command-", ".txt");
        ProcessBuilder builder =
                new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().putAll(environment);
        process = builder.start();
    }

    /** Runs it to its end, which must be this exit code, and returns its output. */
    public static String run(int exitCode, Map<String, String> environment, List<String> words) throws IOException {
        try (Command command = new Command(environment, words)) {
            return command.awaitExit(exitCode);
        }
    }

    public Process process() {
        return process;
    }

    public String output() throws IOException {
        return new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
    }

    public String awaitExit(int exitCode) throws IOException {
        process.onExit().completeOnTimeout(process, 5, TimeUnit.MINUTES).join();
        assertThat(process.isAlive())
                .as("whether it still runs, after:%n%s", output())
                .isFalse();
        assertThat(process.exitValue())
                .as("the exit code, after:%n%s", output())
                .isEqualTo(exitCode);
        return output();
    }

    @Override
    public void close() throws IOException {
        process.destroy();
        process.onExit().completeOnTimeout(process, 2, TimeUnit.MINUTES).join().destroyForcibly();
        Files.delete(output);
    }
}
