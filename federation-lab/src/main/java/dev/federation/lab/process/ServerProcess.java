package dev.federation.lab.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The packaged server on loopback, with its embedded PostgreSQL in a temporary directory. */
public final class ServerProcess implements AutoCloseable {
    private final int port = Ports.free();
    private final int managementPort = Ports.free();
    private final String adminToken = UUID.randomUUID().toString().replace("-", "");
    private final Path data = Directories.temporary("server");
    private final Program program;

    public ServerProcess(Path repository, Path log) {
        program = Jar.SERVER.program(
                repository,
                Map.of(
                        "SERVER_ADDRESS",
                        "127.0.0.1",
                        "SERVER_PORT",
                        Integer.toString(port),
                        "MANAGEMENT_SERVER_ADDRESS",
                        "127.0.0.1",
                        "MANAGEMENT_SERVER_PORT",
                        Integer.toString(managementPort),
                        "FEDERATION_DATA_DIR",
                        data.toString(),
                        "FEDERATION_ADMIN_TOKEN",
                        adminToken),
                log);
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + port);
    }

    public String adminToken() {
        return adminToken;
    }

    /** Returns once it is ready. A later start has the same ports and data. */
    public void start() {
        program.start();
        program.awaitReady(() -> Jar.isReady(managementPort));
    }

    public boolean isRunning() {
        return program.isRunning();
    }

    /** As {@code kill -9}, which its PostgreSQL outlives. */
    public void kill() {
        program.kill();
    }

    /** Stops it and its PostgreSQL, and deletes its data. */
    @Override
    public void close() {
        program.stop();
        try (Stream<Path> pidFiles = Files.find(data, 3, (file, attributes) -> file.endsWith("postmaster.pid"))) {
            for (Path pidFile : pidFiles.toList()) {
                stopPostgres(Long.parseLong(Files.readAllLines(pidFile).get(0).strip()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot tell whether PostgreSQL still runs in " + data, e);
        }
        Directories.delete(data);
    }

    private void stopPostgres(long pid) {
        // The file can outlive its process, and the number then be another's.
        ProcessHandle.of(pid)
                .filter(process -> process.info()
                        .commandLine()
                        .orElse("")
                        .contains(data.getFileName().toString()))
                .ifPresent(postgres -> {
                    postgres.destroy();
                    postgres.onExit()
                            .completeOnTimeout(postgres, 10, TimeUnit.SECONDS)
                            .join();
                    postgres.destroyForcibly();
                });
    }
}
