package dev.federation.server.store.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.federation.server.ops.settings.StartupException;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NewerSchemaIT {
    @Test
    void aServerRefusesADatabaseThatALaterReleaseHasMigrated(@TempDir Path later) throws IOException {
        TestDatabase database = TestDatabase.fresh();
        Files.writeString(later.resolve("V999__later.sql"), "alter table cluster add column later text");
        Flyway.configure()
                .dataSource(database.url(), database.username(), database.password())
                .locations("classpath:db/migration", "filesystem:" + later)
                .load()
                .migrate();

        assertThat(catchThrowable(() -> RunningServer.start(database).close()))
                .rootCause()
                .isInstanceOf(StartupException.class)
                .hasMessageMatching("the database is newer than this server: its schema is at version 999, and this"
                        + " server knows up to \\d+; .*");
        assertThat(database.jdbc().sql("select * from data_key").query().listOfRows())
                .isEmpty();
    }
}
