package dev.federation.server.store.database;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.DigestUtils;
import org.springframework.util.FileSystemUtils;
import org.tukaani.xz.XZInputStream;

/** PostgreSQL's programs, unpacked from the jar into one data directory and shared with no other. */
final class PostgresPrograms {
    private final Path dataDir;
    private final Path home;
    private final boolean asRoot;

    private PostgresPrograms(Path dataDir, Path home, boolean asRoot) {
        this.dataDir = dataDir;
        this.home = home;
        this.asRoot = asRoot;
    }

    /** Unpacks the programs, unless the same archive has been unpacked before. */
    static PostgresPrograms install(Path dataDir) throws IOException {
        byte[] archive = archive().getContentAsByteArray();
        Path home = installations(dataDir).resolve(DigestUtils.md5DigestAsHex(archive));
        if (Files.notExists(home)) {
            Path draft = installations(dataDir).resolve("unpacking");
            FileSystemUtils.deleteRecursively(draft);
            unpack(archive, draft);
            Files.move(draft, home, StandardCopyOption.ATOMIC_MOVE);
        }
        // A file that we have just made is owned by our effective user.
        Path ours = Files.createTempFile(dataDir, "owner", null);
        boolean asRoot = Files.getAttribute(ours, "unix:uid").equals(0);
        Files.delete(ours);
        return new PostgresPrograms(dataDir, home, asRoot);
    }

    /** Whether a running program came from this data directory, in this version or an earlier one. */
    boolean includes(Path executable) {
        return executable.startsWith(installations(dataDir));
    }

    /** Runs a program to its end, even if this thread is interrupted: a half-started server could not be stopped. */
    void run(String program, String... arguments) throws IOException {
        // PostgreSQL refuses to run as root. In its own user namespace it runs as "nobody", yet still owns our files.
        List<String> command = new ArrayList<>(asRoot ? List.of("unshare", "--user") : List.of());
        command.add(home.resolve("bin").resolve(program).toString());
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(dataDir.toFile()).redirectErrorStream(true);
        builder.environment().keySet().retainAll(Set.of("PATH", "TZ"));
        Process process = builder.start();
        try (InputStream stream = process.getInputStream()) {
            String output = new String(stream.readAllBytes(), StandardCharsets.UTF_8).strip();
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException(program + " failed: " + output
                        + (output.startsWith("unshare") ? "; run the server as a user other than root" : ""));
            }
        }
    }

    private static Path installations(Path dataDir) {
        return dataDir.resolve("postgres-programs");
    }

    private static ClassPathResource archive() throws IOException {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replace("mac os x", "darwin");
        String processor =
                System.getProperty("os.arch").replace("amd64", "x86_64").replace("aarch64", "arm_64");
        ClassPathResource archive = new ClassPathResource("postgres-" + system + "-" + processor + ".txz");
        if (!archive.exists()) {
            throw new IOException("this jar has no PostgreSQL for " + system + " on " + processor
                    + "; build it on this machine, or set spring.datasource.url");
        }
        return archive;
    }

    private static void unpack(byte[] archive, Path target) throws IOException {
        try (TarArchiveInputStream tar =
                new TarArchiveInputStream(new XZInputStream(new ByteArrayInputStream(archive)))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                Path file = entry.resolveIn(target);
                Files.createDirectories(entry.isDirectory() ? file : requireNonNull(file.getParent()));
                if (entry.isSymbolicLink()) {
                    Files.createSymbolicLink(file, Path.of(entry.getLinkName()));
                } else if (!entry.isDirectory()) {
                    Files.copy(tar, file);
                    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
                }
            }
        }
    }
}
