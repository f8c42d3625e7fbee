package dev.federation.lab.process;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The packaged agent on loopback. */
public final class AgentProcess implements AutoCloseable {
    private final Program program;

    public AgentProcess(Path repository, URI server, String token, Path kubeconfig, Path log) {
        this(repository, Jar.QUICK_START, server, token, kubeconfig, log);
    }

    public AgentProcess(Path repository, List<String> jvmFlags, URI server, String token, Path kubeconfig, Path log) {
        program = Jar.AGENT.program(
                repository,
                jvmFlags,
                Map.ofEntries(
                        Map.entry("SERVER_ADDRESS", "127.0.0.1"),
                        Map.entry("SERVER_PORT", Integer.toString(Ports.free())),
                        Map.entry("FEDERATION_URL", server.toString()),
                        Map.entry("FEDERATION_TOKEN", token),
                        Map.entry("KUBECONFIG", kubeconfig.toString()),
                        Map.entry("NO_PROXY", "127.0.0.1")),
                log);
    }

    /** With these settings and no others, so they must bind it to loopback. */
    public AgentProcess(Path repository, Map<String, String> settings, Path log) {
        program = Jar.AGENT.program(repository, Jar.QUICK_START, settings, log);
    }

    /** Adds to the environment of its next start. */
    public AgentProcess with(String variable, String value) {
        program.environment().put(variable, value);
        return this;
    }

    /** For health and metrics. */
    public int port() {
        return Integer.parseInt(requireNonNull(program.environment().get("SERVER_PORT")));
    }

    /** Returns at once, and does nothing if it runs already. */
    public void start() {
        program.start();
    }

    /** Waits for the server's word that it has joined, and fails with its log if it exits instead. */
    public void awaitJoined(BooleanSupplier joined) {
        program.awaitReady(joined);
    }

    public long pid() {
        return program.handle().pid();
    }

    /** As {@code kill -9}. */
    public void kill() {
        program.kill();
    }

    @Override
    public void close() {
        program.stop();
    }
}
