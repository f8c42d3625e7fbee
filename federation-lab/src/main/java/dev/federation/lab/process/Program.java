package dev.federation.lab.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/** A child process that can be stopped, killed and started again, and that ends when this JVM does. */
public final class Program {
    /**
     * Leaves a shell reading a pipe from this JVM, which closes however the JVM ends, and then becomes the program.
     * Ctrl-C is ignored, so that the JVM can stop its programs in order.
     */
    private static final String TETHER = """
            trap '' INT HUP
            exec 3<&0
            (read -r _ <&3; kill -s "$0" $$ 2>/dev/null) &
            exec "$@" </dev/null 3<&-
            """;

    private static final Duration READY_TIMEOUT = Duration.ofMinutes(3);
    private static final Duration GRACE = Duration.ofSeconds(45);
    private static final int LOG_LINES_SHOWN = 15;

    private final String name;
    private final Path log;
    private final ProcessBuilder builder;
    private @Nullable Process process;

    /** The signal that a program gets if the JVM ends first. */
    public enum Orphaned {
        /** For one that has processes of its own to stop. */
        TERM,
        KILL
    }

    /** Its output is appended to {@code log}. */
    public Program(String name, List<String> command, Path log, Orphaned signal) {
        this.name = name;
        this.log = log;
        List<String> tethered = new ArrayList<>(List.of("sh", "-c", TETHER, signal.name()));
        tethered.addAll(command);
        builder = new ProcessBuilder(tethered)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    }

    /** What the next start is given: at first, this JVM's own. */
    public Map<String, String> environment() {
        return builder.environment();
    }

    /** Does nothing if it runs already. */
    public synchronized void start() {
        if (isRunning()) {
            return;
        }
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot start " + name, e);
        }
    }

    public synchronized boolean isRunning() {
        return process != null && process.isAlive();
    }

    /** It must have been started. */
    public synchronized ProcessHandle handle() {
        return requireNonNull(process).toHandle();
    }

    /** Waits for a sign that the program is ready, and fails with the end of its log if it exits or never is. */
    public void awaitReady(BooleanSupplier ready) {
        try {
            Awaitility.await()
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .atMost(READY_TIMEOUT)
                    .until(() -> !isRunning() || ready.getAsBoolean());
        } catch (ConditionTimeoutException e) {
            throw new IllegalStateException(name + " did not get ready. Its log ends:\n" + endOfLog(), e);
        }
        if (!isRunning()) {
            throw new IllegalStateException(name + " has exited. Its log ends:\n" + endOfLog());
        }
    }

    /** Asks it to end, waits, and kills it if it does not. */
    public synchronized void stop() {
        if (process != null) {
            process.toHandle().destroy();
            process.onExit()
                    .completeOnTimeout(process, GRACE.toSeconds(), TimeUnit.SECONDS)
                    .join();
            kill();
        }
    }

    /** As {@code kill -9}; returns once it is gone. */
    public synchronized void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
    }

    private String endOfLog() {
        try {
            List<String> lines = new String(Files.readAllBytes(log), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
            return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
        } catch (IOException e) {
            return "(cannot read " + log + ": " + e + ")";
        }
    }
}
