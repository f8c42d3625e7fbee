package dev.federation.lab.e2e.fleet;

import dev.federation.lab.process.Conda;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Assumptions;

/** The programs of PostgreSQL that the server's jar lacks. */
final class PostgresTools {
    private PostgresTools() {}

    /** Their directory. Outside CI, the test is skipped if they cannot be installed. */
    static Path find() {
        try {
            Path bin = Conda.bin(
                    "postgresql-17",
                    List.of("postgresql=17"),
                    List.of("pg_dump", "pg_restore", "pg_upgrade", "initdb", "pg_basebackup", "psql"),
                    System.getenv(),
                    System.err::println);
            // PostgreSQL looks for its shared files where it was installed, which was before its directory was renamed.
            Path installedAt = Path.of(bin.getParent() + ".partial");
            if (Files.notExists(installedAt, LinkOption.NOFOLLOW_LINKS)) {
                Files.createSymbolicLink(installedAt, bin.getParent());
            }
            return bin;
        } catch (IOException e) {
            if ("true".equals(System.getenv("CI"))) {
                throw new UncheckedIOException(e);
            }
            return Assumptions.abort("PostgreSQL's tools are not installed: " + e.getMessage());
        }
    }
}
