package dev.federation.server.runtime.lease;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.journal.Commit;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs writes in transactions that commit only within this server's term. Every method blocks. */
@Component
public final class WriteFence {
    private static final String TERM_OVER = "FED01";

    /** Set in each transaction, since a connection pooler may drop the session's setting. */
    private static final String READ_COMMITTED = "set transaction isolation level read committed; ";

    private final Lease lease;
    private final TransactionTemplate transaction;
    private final JdbcTemplate jdbc;

    WriteFence(Lease lease, TransactionTemplate transaction, JdbcTemplate jdbc) {
        this.lease = lease;
        this.transaction = transaction;
        this.jdbc = jdbc;
    }

    /** Runs the write in the present term. */
    public <T> T call(Supplier<T> write) {
        return call(lease.epoch().orElseThrow(lease::refusal), null, write);
    }

    public void run(Runnable write) {
        run(lease.epoch().orElseThrow(lease::refusal), null, write);
    }

    /**
     * Runs a write that depends on what was read in the term with this epoch. If the commit is numbered, the statement
     * that checks the lease also checks and stores its number.
     */
    public void run(long epoch, @Nullable Commit numbered, Runnable write) {
        call(epoch, numbered, () -> {
            write.run();
            return true;
        });
    }

    /** Like {@link #run(long, Commit, Runnable)}, but rolls back, and so only shows whether the write would fail. */
    public void dryRun(long epoch, @Nullable Commit numbered, Runnable write) {
        transaction.executeWithoutResult(status -> {
            require(epoch, numbered);
            write.run();
            jdbc.execute("set constraints all immediate");
            status.setRollbackOnly();
        });
    }

    private <T> T call(long epoch, @Nullable Commit numbered, Supplier<T> write) {
        if (!lease.epoch().equals(OptionalLong.of(epoch))) {
            throw lease.refusal();
        }
        return requireNonNull(transaction.execute(status -> {
            require(epoch, numbered);
            return write.get();
        }));
    }

    private void require(long epoch, @Nullable Commit numbered) {
        String check = numbered == null ? "select require_lease(?, ?)" : "select number_commit(?, ?, ?, ?, ?, ?)";
        Object[] arguments = numbered == null
                ? new Object[] {lease.self(), epoch}
                : new Object[] {
                    lease.self(),
                    epoch,
                    numbered.previous(),
                    numbered.range().first(),
                    numbered.number(),
                    numbered.range().restored()
                };
        try {
            jdbc.execute(READ_COMMITTED + check, (PreparedStatement statement) -> {
                new ArgumentPreparedStatementSetter(arguments).setValues(statement);
                return statement.execute();
            });
        } catch (DataAccessException e) {
            if (e.getMostSpecificCause() instanceof SQLException refused && TERM_OVER.equals(refused.getSQLState())) {
                throw lease.refusal();
            }

            throw e;
        }
    }
}
