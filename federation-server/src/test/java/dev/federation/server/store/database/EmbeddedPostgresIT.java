package dev.federation.server.store.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.federation.server.ops.settings.DataDirectory;
import dev.federation.server.ops.settings.StartupException;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;

class EmbeddedPostgresIT {
    private static DataDirectory directory;

    @BeforeAll
    static void open(@TempDir Path parent) {
        directory = DataDirectory.open(parent.resolve("a directory's name"));
    }

    @AfterAll
    static void close() throws IOException {
        directory.close();
    }

    @Test
    void isDurableAndListensOnLoopbackOnlyBehindAPassword() throws IOException {
        try (EmbeddedPostgres postgres = EmbeddedPostgres.start(directory)) {
            Map<String, String> expected = Map.of(
                    "fsync", "on",
                    "synchronous_commit", "on",
                    "full_page_writes", "on",
                    "listen_addresses", "127.0.0.1",
                    "unix_socket_directories", "");
            expected.forEach((setting, value) -> assertThat(jdbc(postgres)
                            .sql("show " + setting)
                            .query(String.class)
                            .single())
                    .as(setting)
                    .isEqualTo(value));
            assertThatThrownBy(
                            () -> DriverManager.getConnection(postgres.getJdbcUrl(), postgres.getUsername(), "wrong"))
                    .hasMessageContaining("password authentication failed");
        }
    }

    @Test
    void replacesAnOrphanAndKeepsItsData() throws IOException {
        EmbeddedPostgres orphan = EmbeddedPostgres.start(directory);
        jdbc(orphan).sql("create table kept as select 42 as answer").update();
        String orphanPid = Files.readAllLines(pidFile()).get(0);

        try (EmbeddedPostgres postgres = EmbeddedPostgres.start(directory)) {
            assertThat(Files.readAllLines(pidFile()).get(0)).isNotEqualTo(orphanPid);
            assertThat(jdbc(postgres)
                            .sql("select answer from kept")
                            .query(Integer.class)
                            .single())
                    .isEqualTo(42);
        }
        assertThat(pidFile()).doesNotExist();
    }

    @Test
    void isStartedAgainOnItsPortIfItDiesButNotOnceItIsClosed() throws IOException {
        EmbeddedPostgres postgres = EmbeddedPostgres.start(directory);
        try (postgres) {
            String killed = Files.readAllLines(pidFile()).get(0);
            ProcessHandle.of(Long.parseLong(killed)).orElseThrow().destroyForcibly();

            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> {
                postgres.restartIfDead();
                return !Files.readAllLines(pidFile()).get(0).equals(killed)
                        && jdbc(postgres)
                                .sql("select true")
                                .query(Boolean.class)
                                .single();
            });
        }
        postgres.restartIfDead();
        assertThat(pidFile()).doesNotExist();
    }

    @Test
    void leavesAloneAStrangerThatHasTheRecordedProcessId() throws IOException {
        EmbeddedPostgres.start(directory).close();
        Process stranger = new ProcessBuilder("cat").start();
        try {
            Files.writeString(pidFile(), stranger.pid() + "\n" + directory.database() + "\n");
            try (EmbeddedPostgres postgres = EmbeddedPostgres.start(directory)) {
                assertThat(jdbc(postgres).sql("select 1").query(Integer.class).single())
                        .isOne();
            }
            assertThat(stranger.isAlive()).isTrue();
        } finally {
            stranger.destroy();
        }
    }

    @Test
    void refusesAPathThatAShellWouldExpand(@TempDir Path parent) throws IOException {
        try (DataDirectory awkward = DataDirectory.open(parent.resolve("$HOME"))) {
            assertThatThrownBy(() -> EmbeddedPostgres.start(awkward))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("must not contain");
        }
    }

    private static Path pidFile() {
        return directory.database().resolve("postmaster.pid");
    }

    private static JdbcClient jdbc(EmbeddedPostgres postgres) {
        return new TestDatabase(postgres.getJdbcUrl(), postgres.getUsername(), postgres.getPassword()).jdbc();
    }
}
