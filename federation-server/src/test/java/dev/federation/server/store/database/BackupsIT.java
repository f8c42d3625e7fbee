package dev.federation.server.store.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.server.ops.settings.DataDirectory;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;

class BackupsIT {
    /** The schema of release 0.1.0. */
    private static final String OLDER = "9";

    private static final String TEXT = "tab\t, line\n\\. and \u00e9";

    @TempDir
    Path folder;

    @Test
    void aBackupOfAnOlderSchemaComesBackWholeAndADamagedOneChangesNothing() throws IOException, SQLException {
        Path data = folder.resolve("data");
        Path file = folder.resolve("backup");
        String before = on(data, postgres -> {
            BackupFile.flyway(postgres.login()).target(OLDER).load().migrate();
            jdbc(postgres)
                    .sql("insert into namespace values (?, '{}', 3)")
                    .param(TEXT)
                    .update();
            jdbc(postgres)
                    .sql("select setval('workload_event_id_seq', 41)")
                    .query()
                    .listOfRows();
            return identity(postgres);
        });
        Backups.backUp(data, file);

        byte[] whole = Files.readAllBytes(file);
        Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(whole, whole.length / 3));
        assertThatThrownBy(() -> Backups.restore(data, cut)).isInstanceOfAny(IOException.class, SQLException.class);
        assertThat(data).isDirectoryNotContaining("glob:**/postgres-re*");
        assertThat(data.resolve("postgres/PG_VERSION")).exists();

        assertThat(Backups.restore(data, file).orElseThrow().resolve("PG_VERSION"))
                .exists();
        List<Object> after = on(data, postgres -> {
            BackupFile.flyway(postgres.login()).load().migrate();
            return List.of(
                    identity(postgres),
                    jdbc(postgres).sql("select name from namespace").query().singleValue(),
                    jdbc(postgres)
                            .sql("select nextval('workload_event_id_seq')")
                            .query()
                            .singleValue(),
                    jdbc(postgres).sql("select count(*) from origin").query().singleValue());
        });
        assertThat(after).containsExactly(before, TEXT, 42L, 0L);
    }

    @Test
    void nothingIsRestoredUnderARunningServerOrBackedUpFromAnEmptyDirectory() throws IOException {
        Path file = Files.writeString(folder.resolve("backup"), "");
        try (DataDirectory held = DataDirectory.open(folder.resolve("data"))) {
            assertThatThrownBy(() -> Backups.restore(held.root(), file)).hasMessageContaining("stop it first");
            assertThatThrownBy(() -> Backups.backUp(held.root(), file)).hasMessageContaining("has no database");
        }
    }

    private static <T> T on(Path data, Function<EmbeddedPostgres, T> work) throws IOException {
        try (DataDirectory directory = DataDirectory.open(data);
                EmbeddedPostgres postgres = EmbeddedPostgres.start(directory)) {
            return work.apply(postgres);
        }
    }

    private static String identity(EmbeddedPostgres postgres) {
        return jdbc(postgres)
                .sql("select id::text from federation_identity")
                .query(String.class)
                .single();
    }

    private static JdbcClient jdbc(EmbeddedPostgres postgres) {
        return new TestDatabase(postgres.getJdbcUrl(), postgres.getUsername(), postgres.getPassword()).jdbc();
    }
}
