package dev.federation.server.ops.settings;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;

/** Where the embedded database and generated secrets live. One server holds it at a time, until it closes or dies. */
public final class DataDirectory implements AutoCloseable {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Path root;
    private final FileChannel lock;

    private DataDirectory(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    /** Creates the directory if need be, and locks it. */
    public static DataDirectory open(Path path) {
        return tryOpen(path)
                .orElseThrow(() -> new StartupException(
                        "federation.data-dir " + path.toAbsolutePath().normalize() + " is in use by another server"));
    }

    /** Like {@link #open}, but empty if another process holds the lock. */
    public static Optional<DataDirectory> tryOpen(Path path) {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
            Path root = path.toRealPath();
            FileChannel lock =
                    FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (!tryLock(lock)) {
                lock.close();
                return Optional.empty();
            }
            return Optional.of(new DataDirectory(root, lock));
        } catch (IOException e) {
            throw unusable(path, e);
        }
    }

    /** Absolute, and free of symbolic links. */
    public Path root() {
        return root;
    }

    /** PostgreSQL's own data directory, which exists only once it is complete. */
    public Path database() {
        return databaseIn(root);
    }

    public static Path databaseIn(Path root) {
        return root.resolve("postgres");
    }

    /** The secret in the named file. A missing file is first written, for its owner only, with 32 random bytes. */
    public String secret(String name, Base64.Encoder encoding) {
        Path file = root.resolve(name);
        try {
            if (Files.notExists(file)) {
                byte[] random = new byte[32];
                RANDOM.nextBytes(random);
                writeDurably(file, encoding.encodeToString(random) + "\n");
            }
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw unusable(root, e);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    /** Syncs the file and its directory. If a power cut lost the key, no stored manifest could be read again. */
    private void writeDurably(Path file, String text) throws IOException {
        Path draft = Files.createTempFile(
                root,
                "secret",
                null,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel directory = FileChannel.open(root)) {
            directory.force(true);
        }
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    private static StartupException unusable(Path path, IOException cause) {
        return new StartupException(
                "federation.data-dir %s is not a writable directory (%s: %s)"
                        .formatted(path, cause.getClass().getSimpleName(), cause.getMessage()),
                cause);
    }
}
