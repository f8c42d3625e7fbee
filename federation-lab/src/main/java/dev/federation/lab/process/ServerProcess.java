package dev.federation.lab.process;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** The packaged server on loopback, with its embedded PostgreSQL in a temporary directory. */
public final class ServerProcess implements AutoCloseable {
    private final int port = Ports.free();
    private final int managementPort = Ports.free();
    private final String adminToken = UUID.randomUUID().toString().replace("-", "");
    private final Path data = Directories.temporary("server");
    private final Program program;

    public ServerProcess(Path repository, Path log) {
        this(repository, Jar.QUICK_START, log);
    }

    public ServerProcess(Path repository, List<String> jvmFlags, Path log) {
        program = Jar.SERVER.program(
                repository,
                jvmFlags,
                Map.ofEntries(
                        Map.entry("SERVER_ADDRESS", "127.0.0.1"),
                        Map.entry("SERVER_PORT", Integer.toString(port)),
                        Map.entry("MANAGEMENT_SERVER_ADDRESS", "127.0.0.1"),
                        Map.entry("MANAGEMENT_SERVER_PORT", Integer.toString(managementPort)),
                        Map.entry("FEDERATION_DATA_DIR", data.toString()),
                        Map.entry("FEDERATION_ADMIN_TOKEN", adminToken)),
                log);
    }

    /** Adds to the environment of its next start. */
    public ServerProcess with(String variable, String value) {
        program.environment().put(variable, value);
        return this;
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + port);
    }

    public int managementPort() {
        return managementPort;
    }

    public Path dataDirectory() {
        return data;
    }

    public String adminToken() {
        return adminToken;
    }

    /** Returns once it is ready. A later start has the same ports and data. */
    public void start() {
        start(() -> {});
    }

    /** Calls {@code meanwhile} again and again until it is ready; by throwing, that ends the wait. */
    public void start(Runnable meanwhile) {
        program.start();
        program.awaitReady(() -> {
            meanwhile.run();
            return Jar.isReady(managementPort);
        });
    }

    public boolean isRunning() {
        return program.isRunning();
    }

    public long pid() {
        return program.handle().pid();
    }

    /** As SIGTERM. Its data stays. */
    public void stop() {
        program.stop();
    }

    /** As {@code kill -9}, which its PostgreSQL outlives. */
    public void kill() {
        program.kill();
    }

    /** Stops it and its PostgreSQL, and deletes its data. */
    @Override
    public void close() {
        if (Jar.isReady(managementPort)) {
            program.stop();
        } else {
            // Asked nicely, it would first finish starting.
            program.kill();
        }
        for (List<ProcessHandle> left = postgres(); !left.isEmpty(); left = postgres()) {
            left.forEach(ProcessHandle::destroy);
            for (ProcessHandle process : left) {
                process.onExit()
                        .completeOnTimeout(process, 5, TimeUnit.SECONDS)
                        .join()
                        .destroyForcibly();
            }
        }
        Directories.delete(data);
    }

    /** It detaches from the server, but runs from programs that were unpacked into this server's own directory. */
    private List<ProcessHandle> postgres() {
        String ours = "/" + data.getFileName() + "/";
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().command().orElse("").contains(ours))
                .toList();
    }
}
