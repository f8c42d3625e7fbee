package dev.federation.server.store.database;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import com.zaxxer.hikari.SQLExceptionOverride;
import com.zaxxer.hikari.util.DriverDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.stereotype.Component;

/**
 * Fits the server's connection pools to what is behind the URL: a primary that may be demoted, or a connection pooler
 * such as PgBouncer, which may run each transaction in another session.
 */
@Component
public final class DatabaseConnections {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseConnections.class);
    private static final String PREPARE_THRESHOLD = "prepareThreshold";

    /** pg_dump empties its session's search path, and a pooler then lends that session to the server. */
    private static final String RESTORE_SEARCH_PATH = """
            select pg_catalog.set_config(name, reset_val, false) from pg_catalog.pg_settings
            where name = 'search_path' and setting in ('', '""')""";

    private final DatabaseHealth health;
    private final List<HikariDataSource> pools = new CopyOnWriteArrayList<>();
    private final AtomicBoolean behindPooler = new AtomicBoolean();

    DatabaseConnections(DatabaseHealth health) {
        this.health = health;
    }

    /** The pool must have all its settings, and no connection yet. */
    public void manage(HikariDataSource pool) {
        boolean operatorChose = pool.getJdbcUrl().contains(PREPARE_THRESHOLD + "=")
                || pool.getDataSourceProperties().containsKey(PREPARE_THRESHOLD);
        DriverDataSource driver = new DriverDataSource(
                pool.getJdbcUrl(), null, pool.getDataSourceProperties(), pool.getUsername(), pool.getPassword());
        pool.setDataSource(new DelegatingDataSource(driver) {
            @Override
            public Connection getConnection() throws SQLException {
                return adapted(super.getConnection(), operatorChose);
            }

            @Override
            public Connection getConnection(String username, String password) throws SQLException {
                return adapted(super.getConnection(username, password), operatorChose);
            }
        });
        pool.setExceptionOverride(new SQLExceptionOverride() {
            @java.lang.Override
            public SQLExceptionOverride.Override adjudicate(SQLException failure) {
                DatabaseFault.of(failure).ifPresent(fault -> failed(fault, failure));
                return SQLExceptionOverride.Override.CONTINUE_EVICT;
            }
        });
        pools.add(pool);
    }

    /** Detects a pooler, which gives its client a made-up process id that differs from the session's own. */
    private Connection adapted(Connection connection, boolean keepPrepareThreshold) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet session = statement.executeQuery("select pg_catalog.pg_backend_pid()")) {
            PGConnection postgres = connection.unwrap(PGConnection.class);
            if (session.next() && session.getInt(1) != postgres.getBackendPID()) {
                if (!keepPrepareThreshold) {
                    // A named statement lives in one session, and the next transaction may get another.
                    postgres.setPrepareThreshold(0);
                }
                statement.execute(RESTORE_SEARCH_PATH);
                if (!behindPooler.getAndSet(true)) {
                    LOG.info("The database is behind a connection pooler");
                }
            }
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** Called for every failed statement, on that statement's thread. */
    private void failed(DatabaseFault fault, SQLException failure) {
        // HikariCP would keep its connections to a demoted primary for half an hour.
        if (fault == DatabaseFault.READ_ONLY || (fault == DatabaseFault.SCHEMA_HIDDEN && behindPooler.get())) {
            pools.stream()
                    .map(HikariDataSource::getHikariPoolMXBean)
                    .filter(Objects::nonNull)
                    .forEach(HikariPoolMXBean::softEvictConnections);
        }
        if (fault.refusesWrites()) {
            health.failed(failure);
        }
    }
}
