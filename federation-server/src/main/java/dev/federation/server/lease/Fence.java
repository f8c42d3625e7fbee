package dev.federation.server.lease;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs writes in transactions that commit only within this server's term. Every method blocks. */
@Component
public final class Fence {
    private static final String TERM_OVER = "FED01";

    private final Lease lease;
    private final TransactionTemplate transaction;
    private final JdbcClient jdbc;

    Fence(Lease lease, TransactionTemplate transaction, JdbcClient jdbc) {
        this.lease = lease;
        this.transaction = transaction;
        this.jdbc = jdbc;
    }

    /** In the present term. */
    public <T> T call(Supplier<T> write) {
        return call(lease.epoch().orElseThrow(lease::refusal), write);
    }

    public void run(Runnable write) {
        run(lease.epoch().orElseThrow(lease::refusal), write);
    }

    /** For a write that rests on what was read in that term. */
    public void run(long epoch, Runnable write) {
        call(epoch, () -> {
            write.run();
            return true;
        });
    }

    private <T> T call(long epoch, Supplier<T> write) {
        if (!lease.epoch().equals(OptionalLong.of(epoch))) {
            throw lease.refusal();
        }
        return requireNonNull(transaction.execute(status -> {
            require(epoch);
            return write.get();
        }));
    }

    private void require(long epoch) {
        try {
            jdbc.sql("select require_lease(?, ?)")
                    .params(lease.self(), epoch)
                    .query()
                    .listOfRows();
        } catch (DataAccessException e) {
            if (e.getMostSpecificCause() instanceof SQLException refused && TERM_OVER.equals(refused.getSQLState())) {
                throw lease.refusal();
            }
            throw e;
        }
    }
}
