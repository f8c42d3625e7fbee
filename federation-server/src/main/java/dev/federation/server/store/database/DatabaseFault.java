package dev.federation.server.store.database;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Failures of the database that are not bugs in the server, and from which it recovers without a restart. */
public enum DatabaseFault {
    UNAVAILABLE("the database is unavailable"),
    READ_ONLY("the database is read-only, as during a failover"),
    DISK_FULL("the database's disk is full (no space left on device)"),
    /** Another client of a connection pooler can cause this; see {@link DatabaseConnections}. */
    SCHEMA_HIDDEN("the database cannot find one of the server's tables or functions");

    private final String message;

    DatabaseFault(String message) {
        this.message = message;
    }

    /** Looks through the causes, since Spring and Hibernate wrap what the driver throws. */
    public static Optional<DatabaseFault> of(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .map(cause -> cause instanceof SQLException sql ? ofState(sql) : null)
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** Whether {@link DatabaseHealth} logs this failure if it lasts, so that a caller who retries need not log it. */
    public static boolean isReported(Throwable failure) {
        return of(failure).filter(fault -> fault != SCHEMA_HIDDEN).isPresent();
    }

    /** What callers are told. */
    public String message() {
        return message;
    }

    /** Whether the database may well answer reads, so that only a write shows that the fault is over. */
    public boolean refusesWrites() {
        return this == READ_ONLY || this == DISK_FULL;
    }

    private static @Nullable DatabaseFault ofState(SQLException failure) {
        String state = requireNonNullElse(failure.getSQLState(), "");
        // A failed connection, a lack of resources, a server that is starting or stopping.
        boolean away = Stream.of("08", "53", "57P").anyMatch(state::startsWith);
        return switch (state) {
            case "25006" -> READ_ONLY;
            case "53100" -> DISK_FULL;
            case "42P01", "42883" -> SCHEMA_HIDDEN;
            default -> away || failure instanceof SQLTransientConnectionException ? UNAVAILABLE : null;
        };
    }
}
