package dev.federation.server.lease;

import com.zaxxer.hikari.HikariDataSource;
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
     * The lease as it stands.
     *
     * @param holder null if the lease has run out
     * @param address unresolved
     * @param keyGeneration that of the newest data key
     * @param migrations how many have been applied
     */
    record Row(@Nullable UUID holder, @Nullable InetSocketAddress address, int keyGeneration, int migrations) {}

    LeaseTable(HikariDataSource pool, UUID self, Duration duration) {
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

    /** The new term's epoch, unless another server has the lease. That of the predecessor is not waited for. */
    Optional<Long> take(@Nullable UUID predecessor, @Nullable InetSocketAddress address) {
        return jdbc.sql("select take_lease(?, ?::uuid, ?::interval, ?, ?)")
                .param(self)
                .param(predecessor == null ? null : predecessor.toString())
                .params(terms(address))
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

    @Override
    public void close() {
        connection.close();
    }

    /** How long it lasts, the host and the port. */
    private List<@Nullable Object> terms(@Nullable InetSocketAddress address) {
        return Arrays.asList(
                lasts, address == null ? null : address.getHostString(), address == null ? 0 : address.getPort());
    }
}
