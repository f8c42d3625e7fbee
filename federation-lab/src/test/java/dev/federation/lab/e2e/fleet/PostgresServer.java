package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.contentOf;

import dev.federation.lab.process.Command;
import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A PostgreSQL on loopback with all of its tools, for tests that replicate it, pool it or fill its disk. */
final class PostgresServer implements AutoCloseable {
    static final String USER = "federation";
    static final String PASSWORD = UUID.randomUUID().toString();

    final int port = Ports.free();

    private final Path programs = PostgresTools.find();
    private final List<String> launcher;
    private final Path data;
    private final Path log;
    private final Program program;

    /** @param launcher the words before each command, as from {@link SmallDisk#launcher} */
    PostgresServer(List<String> launcher, Path data, Path log) {
        this.launcher = launcher;
        this.data = data;
        this.log = log;
        program = new Program(
                "postgres",
                command(
                        "postgres",
                        "-D",
                        data.toString(),
                        "--port=" + port,
                        "--listen_addresses=127.0.0.1",
                        "--unix_socket_directories="),
                log,
                Program.Orphaned.KILL);
    }

    /** The words that run a program which refuses to run as root. In a user namespace of its own it is nobody. */
    static List<String> notAsRoot() {
        return "root".equals(System.getProperty("user.name")) ? List.of("unshare", "--user") : List.of();
    }

    void startEmpty() throws IOException {
        Path passwordFile = Files.writeString(Files.createTempFile("federation-password-", null), PASSWORD);
        try {
            run(
                    "initdb",
                    "--pgdata=" + data,
                    "--no-sync",
                    "--username=" + USER,
                    "--auth=scram-sha-256",
                    "--pwfile=" + passwordFile,
                    "--encoding=UTF8",
                    "--no-locale");
        } finally {
            Files.delete(passwordFile);
        }
        start();
    }

    /** As a streaming replica. */
    void startFollowing(PostgresServer primary) throws IOException {
        run(
                "pg_basebackup",
                "--pgdata=" + data,
                "--port=" + primary.port,
                "--write-recovery-conf",
                "--checkpoint=fast",
                "--no-sync");
        start();
    }

    void start() {
        int before = Files.exists(log) ? log().length() : 0;
        program.start();
        program.awaitReady(() -> log().indexOf("database system is ready to accept", before) >= 0);
    }

    boolean isRunning() {
        return program.isRunning();
    }

    String log() {
        return contentOf(log.toFile());
    }

    /** Each runs in a transaction of its own. Returns what they print. */
    String sql(String... statements) throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("--port=" + port, "--no-psqlrc", "-At", "-v", "ON_ERROR_STOP=1"));
        List.of(statements).forEach(statement -> arguments.add("--command=" + statement));
        return run("psql", arguments.toArray(String[]::new)).strip();
    }

    /** One of PostgreSQL's programs, which must succeed. */
    String run(String name, String... arguments) throws IOException {
        return Command.run(0, variables(), command(name, arguments));
    }

    Command begin(String name, String... arguments) throws IOException {
        return new Command(variables(), command(name, arguments));
    }

    @Override
    public void close() {
        if (program.isRunning()) {
            List<ProcessHandle> backends = program.handle().descendants().toList();
            // Asked nicely, it would wait for its clients to leave.
            backends.forEach(ProcessHandle::destroy);
            program.stop();
        }
    }

    private static Map<String, String> variables() {
        return Map.of("PGHOST", "127.0.0.1", "PGUSER", USER, "PGPASSWORD", PASSWORD, "PGDATABASE", "postgres");
    }

    private List<String> command(String name, String... arguments) {
        List<String> words = new ArrayList<>(launcher);
        words.addAll(notAsRoot());
        words.add(programs.resolve(name).toString());
        words.addAll(List.of(arguments));
        return words;
    }
}
