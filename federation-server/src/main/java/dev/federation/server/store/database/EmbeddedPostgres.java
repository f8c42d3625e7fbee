package dev.federation.server.store.database;

import dev.federation.server.ops.settings.DataDirectory;
import dev.federation.server.ops.settings.StartupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.FileSystemUtils;

/** A real PostgreSQL in the data directory: durable, on loopback only, and behind a password from its first moment. */
public final class EmbeddedPostgres implements JdbcConnectionDetails, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedPostgres.class);
    private static final String PID_FILE = "postmaster.pid";
    private static final int PORT_LINE = 3;
    private static final String PASSWORD_FILE = "postgres-password";
    private static final String LOG_FILE = "postgres.log";
    private static final String OPTIONS = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=on"
            + " -c synchronous_commit=on -c log_checkpoints=off -c log_error_verbosity=terse";

    private final DataDirectory directory;
    private final Path files;
    private final PostgresPrograms programs;
    private final String password;
    private final int port;
    private boolean closed;
    private boolean restartFailed;

    private EmbeddedPostgres(DataDirectory directory, Path files) throws IOException {
        this.directory = directory;
        this.files = files;
        this.programs = PostgresPrograms.install(directory.root());
        this.password = directory.secret(PASSWORD_FILE, Base64.getUrlEncoder().withoutPadding());
        // We hold the directory's lock, so any PostgreSQL still running here was left by a server that has died.
        if (stop()) {
            LOG.info("Stopped the PostgreSQL that a killed server left running");
        }
        this.port = freePort();
    }

    /** Returns once PostgreSQL accepts connections. */
    public static EmbeddedPostgres start(DataDirectory directory) {
        return start(directory, directory.database());
    }

    /** Starts the PostgreSQL that has these files in the data directory, or else a new one. */
    static EmbeddedPostgres start(DataDirectory directory, Path files) {
        // initdb and pg_ctl hand their own path to a shell, in double quotes.
        if (directory.root().toString().matches("(?s).*[\"$`\\\\\\n].*")) {
            throw new StartupException("federation.data-dir must not contain \", $, `, \\ or a line break");
        }
        try {
            EmbeddedPostgres postgres = new EmbeddedPostgres(directory, files);
            if (Files.notExists(files)) {
                postgres.initialize();
            }
            postgres.listen();
            return postgres;
        } catch (IOException e) {
            throw new StartupException(
                    "the embedded PostgreSQL in " + directory.root() + " did not start: " + e.getMessage(), e);
        }
    }

    /** Stops whatever PostgreSQL a killed process has left running on these files, which may be damaged or missing. */
    static void stopLeftover(DataDirectory directory, Path files) throws IOException {
        new EmbeddedPostgres(directory, files).close();
    }

    /** How to reach the PostgreSQL that another process runs in this data directory. */
    static PostgresLogin loginIn(Path root) throws IOException {
        List<String> lines = Files.readAllLines(DataDirectory.databaseIn(root).resolve(PID_FILE));
        if (lines.size() <= PORT_LINE) {
            throw new IOException("the embedded PostgreSQL is still starting");
        }
        return new PostgresLogin(
                Integer.parseInt(lines.get(PORT_LINE)),
                Files.readString(root.resolve(PASSWORD_FILE)).strip());
    }

    PostgresLogin login() {
        return new PostgresLogin(port, password);
    }

    @Override
    public String getJdbcUrl() {
        return login().url();
    }

    @Override
    public String getUsername() {
        return PostgresLogin.USER;
    }

    @Override
    public String getPassword() {
        return password;
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        stop();
    }

    /**
     * Restarts PostgreSQL if it has died. Kubernetes would not, since the liveness probe does not depend on the
     * database. Only the first failed try is logged.
     */
    @Scheduled(fixedDelay = 2, timeUnit = TimeUnit.SECONDS)
    synchronized void restartIfDead() {
        try {
            if (!closed && recordedProgram().filter(programs::includes).isEmpty()) {
                if (!restartFailed) {
                    LOG.warn("The embedded PostgreSQL has ended, and is started again");
                }
                listen();
                restartFailed = false;
            }
        } catch (IOException e) {
            if (!restartFailed) {
                LOG.warn("Cannot start the embedded PostgreSQL yet, and will keep trying: {}", e.getMessage());
            }
            restartFailed = true;
        }
    }

    /** Runs initdb in a temporary directory, so that an interrupted first start leaves no half-made database. */
    private void initialize() throws IOException {
        Path draft = Files.createTempDirectory(directory.root(), "postgres-new");
        try {
            programs.run(
                    "initdb",
                    "--pgdata=" + draft,
                    "--username=" + PostgresLogin.USER,
                    "--pwfile=" + PASSWORD_FILE,
                    "--auth=scram-sha-256",
                    "--encoding=UTF8",
                    "--locale=C",
                    "--data-checksums");
            Files.move(draft, files, StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel parent = FileChannel.open(directory.root())) {
                parent.force(true);
            }
        } finally {
            FileSystemUtils.deleteRecursively(draft);
        }
    }

    private void listen() throws IOException {
        // Kubernetes' fsGroup and some restores widen the mode, and PostgreSQL then refuses the directory.
        Files.setPosixFilePermissions(files, PosixFilePermissions.fromString("rwx------"));
        try {
            control("start", "--log=" + LOG_FILE, "--options=-p " + port + " " + OPTIONS);
        } catch (IOException e) {
            stop();
            throw new IOException("see " + directory.root().resolve(LOG_FILE) + "; " + e.getMessage(), e);
        }
        LOG.info("The embedded PostgreSQL keeps its data in {}", files);
    }

    /**
     * Stops this directory's PostgreSQL, and says whether one was running. After a reboot, or in a copy of the
     * directory, the recorded process id may be somebody else's, and that process is left alone.
     */
    private boolean stop() throws IOException {
        Optional<Path> executable = recordedProgram();
        if (executable.filter(programs::includes).isPresent()) {
            control("stop", "--mode=fast");
            return true;
        }
        // PostgreSQL removes the pid file of a dead process itself, but would take an unrelated live process for
        // another PostgreSQL.
        if (executable.isPresent()) {
            Files.delete(pidFile());
        }
        return false;
    }

    /** The executable of the process whose id is in PostgreSQL's pid file. */
    private Optional<Path> recordedProgram() throws IOException {
        if (Files.notExists(pidFile())) {
            return Optional.empty();
        }
        return Files.readAllLines(pidFile()).stream()
                .findFirst()
                .filter(line -> line.matches("\\d{1,18}"))
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
                .flatMap(process -> process.info().command())
                .map(Path::of);
    }

    private Path pidFile() {
        return files.resolve(PID_FILE);
    }

    private void control(String... arguments) throws IOException {
        Stream<String> common = Stream.of("--pgdata=" + files, "--wait", "--timeout=300", "--silent");
        programs.run("pg_ctl", Stream.concat(common, Stream.of(arguments)).toArray(String[]::new));
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
