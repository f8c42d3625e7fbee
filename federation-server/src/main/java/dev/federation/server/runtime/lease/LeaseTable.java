package dev.federation.server.runtime.lease;

import com.zaxxer.hikari.HikariDataSource;
import dev.federation.server.store.database.DatabaseConnections;
import dev.federation.server.store.formats.StoredForm;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The lease's row, over a connection of its own, so that a busy pool cannot cost a server its lease. */
final class LeaseTable implements AutoCloseable {
    private final UUID self;
    private final String lasts;

    private final HikariDataSource connection = new HikariDataSource();
    private final JdbcClient jdbc = JdbcClient.create(connection);

    /**
     * The lease's row, and the state of the database that a server must match to take the lease.
     *
     * @param holder null if the lease has run out
     * @param address the holder's address, unresolved
     * @param keyGeneration the generation of the newest data key
     * @param migrations how many migrations have been applied
     */
    record Row(@Nullable UUID holder, @Nullable InetSocketAddress address, int keyGeneration, int migrations) {}

    LeaseTable(HikariDataSource pool, DatabaseConnections connections, UUID self, Duration duration) {

        this.self = self;
        lasts = duration.toString();
        connection.setPoolName("federation-lease");
        connection.setJdbcUrl(pool.getJdbcUrl());
        connection.setUsername(pool.getUsername());
        connection.setPassword(pool.getPassword());
        connection.setSchema(pool.getSchema());
        connection.setConnectionInitSql(pool.getConnectionInitSql());
        connection.setDataSourceProperties(pool.getDataSourceProperties());
        connection.addDataSourceProperty("socketTimeout", "4");
        connection.setTransactionIsolation(pool.getTransactionIsolation());
        connection.setMaximumPoolSize(1);
        connection.setConnectionTimeout(2_000);
        connection.setValidationTimeout(1_000);
        connections.manage(connection);
    }

    Row read() {
        return jdbc.sql("""
                        select case when expires_at > clock_timestamp() then holder end, host, port,
                            (select max(generation) from data_key), (select count(*) from flyway_schema_history)
                        from lease""")
                .query((row, number) -> new Row(
                        row.getObject(1, UUID.class),
                        row.getString(2) == null
                                ? null
                                : InetSocketAddress.createUnresolved(row.getString(2), row.getInt(3)),
                        row.getInt(4),
                        row.getInt(5)))
                .single();
    }

    /**
     * Starts a term and returns its epoch, or empty if another server holds the lease. If the holder is {@code
     * predecessor}, which is known to be dead, its lease is taken without waiting.
     */
    Optional<Long> take(@Nullable UUID predecessor, @Nullable InetSocketAddress address) {
        return jdbc.sql("select take_lease(?, ?::uuid, ?::interval, ?, ?, ?)")
                .param(self)
                .param(predecessor == null ? null : predecessor.toString())
                .params(terms(address))
                .param(StoredForm.VERSION)
                .query(Long.class)
                .optional();
    }

    /** Returns whether the term still runs. */
    boolean renew(long epoch, @Nullable InetSocketAddress address) {
        return jdbc.sql("""
                        update lease set expires_at = clock_timestamp() + ?::interval, host = ?, port = ?
                        where holder = ? and epoch = ?""").params(terms(address)).param(self).param(epoch).update() > 0;
    }

    void release() {
        jdbc.sql("update lease set holder = null, expires_at = '-infinity' where holder = ?")
                .param(self)
                .update();
    }

    /** Fails if the database is read-only. */
    void tryWriting() {
        jdbc.sql("update lease set epoch = epoch where false").update();
    }

    /**
     * Fails unless 4 MiB can be stored. A small write proves nothing, since it may fit in a page that exists. The table
     * is unlogged, because PostgreSQL stops if its WAL cannot grow.
     */
    void tryStoring() {
        jdbc.sql("""
                do $$ begin
                    create unlogged table disk_probe as select repeat('x', 1000) from generate_series(1, 4096);
                    drop table disk_probe;
                end $$""").update();
    }

    @Override
    public void close() {
        connection.close();
    }

    /** The statement's parameters: the lease's duration, the host and the port. */
    private List<@Nullable Object> terms(@Nullable InetSocketAddress address) {
        return Arrays.asList(
                lasts, address == null ? null : address.getHostString(), address == null ? 0 : address.getPort());
    }
}
