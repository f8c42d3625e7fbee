package dev.federation.server.store.database;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.federation.server.ops.settings.DataDirectory;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import org.springframework.util.FileSystemUtils;

/** Backs up and restores the embedded database of a data directory. A failure leaves everything as it was. */
public final class Backups {
    private static final byte[] PG_DUMP_MAGIC = "PGDMP".getBytes(US_ASCII);

    private Backups() {}

    /** Works whether or not a server runs there. */
    public static void backUp(Path dataDir, Path file) throws IOException, SQLException {
        if (!Files.isDirectory(DataDirectory.databaseIn(dataDir))) {
            throw new IOException("federation.data-dir " + dataDir + " has no database");
        }
        Optional<DataDirectory> unused = DataDirectory.tryOpen(dataDir);
        if (unused.isEmpty()) {
            write(EmbeddedPostgres.loginIn(dataDir), file);
            return;
        }
        try (DataDirectory directory = unused.get();
                EmbeddedPostgres postgres = EmbeddedPostgres.start(directory)) {
            write(postgres.login(), file);
        }
    }

    /**
     * Builds a new database beside the present one, and then puts it in that one's place.
     *
     * @param file from {@link #backUp}, or from {@code pg_dump --format=custom}
     * @return where the replaced database is kept, if there was one
     */
    public static Optional<Path> restore(Path dataDir, Path file) throws IOException, SQLException {
        if (!Files.isRegularFile(file)) {
            throw new IOException("there is no such file");
        }
        try (DataDirectory directory = DataDirectory.tryOpen(dataDir)
                .orElseThrow(() -> new IOException("a server is running in " + dataDir + "; stop it first"))) {
            Path draft = directory.root().resolve("postgres-restoring");
            EmbeddedPostgres.stopLeftover(directory, draft);
            FileSystemUtils.deleteRecursively(draft);
            try {
                try (EmbeddedPostgres postgres = EmbeddedPostgres.start(directory, draft)) {
                    fill(postgres.login(), file);
                }
                return replace(directory, draft);
            } finally {
                FileSystemUtils.deleteRecursively(draft);
            }
        }
    }

    private static void write(PostgresLogin database, Path file) throws IOException, SQLException {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) {
            throw new IOException("there is no directory " + folder);
        }
        // Only its owner can read a temporary file.
        Path draft = Files.createTempFile(folder, "backup", null);
        try {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft))) {
                BackupFile.write(database, out);
            }
            sync(draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            sync(folder);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void fill(PostgresLogin empty, Path file) throws IOException, SQLException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            in.mark(PG_DUMP_MAGIC.length);
            if (Arrays.equals(in.readNBytes(PG_DUMP_MAGIC.length), PG_DUMP_MAGIC)) {
                runPgRestore(empty, file);
                SchemaVersionCheck.refuseIfNewer(BackupFile.flyway(empty).load());
            } else {
                in.reset();
                BackupFile.read(in, empty);
            }
        }
        try (Connection connection = empty.connect();
                Statement statement = connection.createStatement()) {
            // Declares the restore, so that the server holds its workloads at once, and need not learn of it from an
            // agent.
            statement.execute("delete from origin");
        }
    }

    private static void runPgRestore(PostgresLogin empty, Path file) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        "pg_restore",
                        "--no-owner",
                        "--no-privileges",
                        "--single-transaction",
                        "--dbname=" + PostgresLogin.DATABASE,
                        file.toAbsolutePath().toString())
                .redirectErrorStream(true);
        // PGSERVICE or PGHOSTADDR would send it to another database.
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().putAll(empty.variables());
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new IOException("it was made by pg_dump, so pg_restore must be on the PATH", e);
        }
        try (InputStream stream = process.getInputStream()) {
            String output = new String(stream.readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                // The lines after the first may quote a row.
                throw new IOException(output.lines().findFirst().orElse("pg_restore failed"));
            }
        }
    }

    private static Optional<Path> replace(DataDirectory directory, Path draft) throws IOException {
        Optional<Path> kept = Optional.empty();
        if (Files.exists(directory.database())) {
            EmbeddedPostgres.stopLeftover(directory, directory.database());
            Path aside = directory
                    .root()
                    .resolve("postgres-replaced-" + Instant.now().toEpochMilli());
            kept = Optional.of(Files.move(directory.database(), aside, StandardCopyOption.ATOMIC_MOVE));
        }
        Files.move(draft, directory.database(), StandardCopyOption.ATOMIC_MOVE);
        sync(directory.root());
        return kept;
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }
}
