package dev.federation.server.store.database;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.ParameterizedPreparedStatementSetter;

/** The few things that every JDBC store needs. */
public final class Sql {
    private static final int BATCH_SIZE = 1024;

    private Sql() {}

    /** Runs the statement once for each item, in batches. With no items it does not reach the database. */
    public static <T> void batch(
            JdbcTemplate jdbc, String statement, Collection<T> items, ParameterizedPreparedStatementSetter<T> row) {
        if (!items.isEmpty()) {
            jdbc.batchUpdate(statement, items, BATCH_SIZE, row);
        }
    }

    /** The form in which the driver takes a {@code timestamptz}. */
    public static @Nullable OffsetDateTime time(@Nullable Instant instant) {
        return instant == null ? null : instant.atOffset(ZoneOffset.UTC);
    }

    /** PostgreSQL refuses NUL in text, and one such row would fail a whole turn. */
    public static String text(String text) {
        return text.replace('\0', ' ');
    }
}
