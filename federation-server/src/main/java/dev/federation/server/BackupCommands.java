package dev.federation.server;

import dev.federation.server.ops.settings.FederationProperties;
import dev.federation.server.ops.settings.StartupException;
import dev.federation.server.store.database.Backups;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataAccessException;

/** {@code federation-server backup FILE} and {@code federation-server restore FILE}, for the embedded database. */
final class BackupCommands {
    private BackupCommands() {}

    /**
     * Returns the exit code.
     *
     * @param words the arguments that are no settings
     */
    static int run(List<String> words, String[] arguments) {
        String command = words.get(0);
        if (words.size() != 2 || !List.of("backup", "restore").contains(command)) {
            System.err.println("Usage: federation-server [backup FILE | restore FILE] [--SETTING=VALUE]...");
            return 2;
        }
        Path file = Path.of(words.get(1));
        try {
            Path dataDir = dataDirectory(arguments);
            if (command.equals("backup")) {
                Backups.backUp(dataDir, file);
                System.out.println("Wrote " + file + ". It does not hold the encryption key, so keep that too");
            } else {
                Backups.restore(dataDir, file)
                        .ifPresent(kept -> System.out.println("The previous database is kept in " + kept));
                System.out.println("Restored " + file + ". Start the server with the backup's encryption key");
            }
            return 0;
        } catch (IOException | SQLException | DataAccessException | FlywayException | StartupException failure) {
            // The message of a FileSystemException may be only a path.
            return failed(command, file, failure instanceof FileSystemException ? failure : failure.getMessage());
        } catch (RuntimeException failure) {
            return failed(command, file, StartFailure.describe(failure));
        }
    }

    /** Reads the settings from wherever the server would. */
    private static Path dataDirectory(String[] arguments) {
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(BackupCommands.class)
                .web(WebApplicationType.NONE)
                .registerShutdownHook(false)
                .run(arguments)) {
            if (context.getEnvironment().containsProperty("spring.datasource.url")) {
                throw new StartupException(
                        "spring.datasource.url is set; use pg_dump and pg_restore for that database");
            }
            return Binder.get(context.getEnvironment())
                    .bindOrCreate("federation", FederationProperties.class)
                    .dataDir();
        }
    }

    private static int failed(String command, Path file, @Nullable Object why) {
        System.err.println("federation-server " + command + " " + file + " failed: " + why);
        return 1;
    }
}
