package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.federation.server.release.scene.Scene;
import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.store.migration.StateMigration;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** Today's server beside one of release 0.1.0, which the test plays with that release's SQL. */
@Timeout(180)
class RollingUpgradeIT {

    private static final UUID OLD_SERVER = new UUID(0, 10);
    private static final String TEXTS = """
        select state from workload union all select content from workload_manifest order by 1""";
    private static final String OLD_TEXTS =
            "select count(*) from (" + TEXTS + ") texts where state not like '{\"version\":%'";

    private final TestDatabase database;
    private final JdbcClient jdbc;

    RollingUpgradeIT() throws IOException {
        database = Recording.of(new Release(Release.RECORDS.resolve("0.1.0")))
                .database()
                .restore();
        jdbc = database.jdbc();
    }

    @Test
    void rowsAreRewrittenOnlyOnceTheOldServerHasLostTheLeaseWhichItNeverGetsBack() {
        oldServerTakesLease().orElseThrow();
        List<String> released = texts();
        try (RunningServer server = Scene.start(database)) {
            assertThat(server.bean(Lease.class).isHeld()).isFalse();
            assertThat(new Curl(server).get("/workloads").status())
                    .as("with no active server to forward to")
                    .isEqualTo(503);
            long term = oldServerTakesLease().orElseThrow();
            oldServerWrites(term);
            assertThat(texts()).isEqualTo(released);

            jdbc.sql("update lease set holder = null, expires_at = '-infinity'").update();
            Curl.Reply first = await().atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofMillis(1))
                    .ignoreExceptions()
                    .until(() -> new Curl(server).get("/workloads"), reply -> reply.status() != 503);

            assertThat(first.each("name")).hasSize(count("select count(*) from workload"));
            assertThat(first.body().toString()).doesNotContain("SetAside");
            assertThat(count(OLD_TEXTS)).isZero();
            assertThatThrownBy(() -> oldServerWrites(term)).hasMessageContaining("is over");
        }
        assertThat(count("select count(*) from lease where holder is null")).isOne();
        assertThat(oldServerTakesLease()).isEmpty();
    }

    @Test
    void aMigrationThatIsCutOffGoesOnWhereItStopped() {
        jdbc.sql("""
        insert into workload
        select gen_random_uuid(), namespace, name || '-' || n, version, phase, clusters, labels, true, null, state
        from workload, generate_series(1, 600) n where name = 'running'""").update();
        DatabaseDump.flyway(database).load().migrate();
        int all = count(OLD_TEXTS);
        DriverManagerDataSource source =
                new DriverManagerDataSource(database.url(), database.username(), database.password());
        TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(source));
        StateMigration cutOff = new StateMigration(new JdbcTemplate(source));
        AtomicInteger commits = new AtomicInteger();

        assertThatThrownBy(() -> cutOff.run(write -> transaction.executeWithoutResult(status -> {
                    write.run();
                    if (commits.incrementAndGet() == 3) {
                        throw new IllegalStateException("crash");
                    }
                })))
                .hasMessage("crash");

        assertThat(cutOff.finished()).isNotDone();
        assertThat(count(OLD_TEXTS)).isStrictlyBetween(0, all);
        StateMigration next = new StateMigration(new JdbcTemplate(source));
        assertThat(next.finished()).isNotDone();
        next.run(write -> transaction.executeWithoutResult(status -> write.run()));
        assertThat(count(OLD_TEXTS) + count("select count(*) from workload_to_migrate"))
                .isZero();
        assertThat(new StateMigration(new JdbcTemplate(source)).finished()).isDone();
    }

    private Optional<Long> oldServerTakesLease() {
        return jdbc.sql("select take_lease(?, null::uuid, '1 hour'::interval, null, 0)")
                .param(OLD_SERVER)
                .query(Long.class)
                .optional();
    }

    private void oldServerWrites(long term) {
        jdbc.sql("select require_lease(?, ?)").params(OLD_SERVER, term).query().listOfRows();
    }

    private List<String> texts() {
        return jdbc.sql(TEXTS).query(String.class).list();
    }

    private int count(String query) {
        return jdbc.sql(query).query(Integer.class).single();
    }
}
