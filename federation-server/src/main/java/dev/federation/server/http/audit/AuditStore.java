package dev.federation.server.http.audit;

import dev.federation.api.rest.AuditEntry;
import dev.federation.api.rest.AuditOutcome;
import dev.federation.server.store.database.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** The table of entries. Every method blocks. */
@Component
final class AuditStore {
    private static final int DELETE_BATCH = 50_000;
    private static final String INSERT = """
            insert into audit_entry (time, subject, role, address, method, path, namespace, name, outcome, status)
            values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""";

    private final JdbcTemplate jdbc;

    record Row(long id, AuditEntry entry) {}

    /** What rows can be selected by. */
    enum Filter {
        SUBJECT("subject = ?"),
        NAMESPACE("namespace = ?"),
        NAME("name = ?"),
        OUTCOME("outcome = ?"),
        SINCE("time >= ?"),
        UNTIL("time < ?"),
        BEFORE_ROW("id < ?");

        private final String condition;

        Filter(String condition) {
            this.condition = condition;
        }
    }

    AuditStore(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    void add(List<AuditEntry> entries) {
        Sql.batch(jdbc, INSERT, entries, (row, entry) -> {
            row.setObject(1, Sql.time(entry.time()));
            row.setString(2, entry.subject());
            row.setString(3, entry.role());
            row.setString(4, entry.address());
            row.setString(5, entry.method());
            row.setString(6, entry.path());
            row.setString(7, entry.namespace());
            row.setString(8, entry.name());
            row.setString(9, entry.outcome().toString());
            row.setObject(10, entry.status(), Types.INTEGER);
        });
    }

    List<Row> newest(Map<Filter, Object> filters, int limit) {
        StringBuilder query = new StringBuilder("select * from audit_entry where true");
        List<Object> values = new ArrayList<>();
        filters.forEach((filter, value) -> {
            query.append(" and ").append(filter.condition);
            values.add(value);
        });
        values.add(limit);
        return jdbc.query(query + " order by id desc limit ?", (row, number) -> read(row), values.toArray());
    }

    void deleteSomeBefore(Instant cutoff) {
        jdbc.update(
                "delete from audit_entry where id = any(array("
                        + "select id from audit_entry where time < ? order by time limit ?))",
                Sql.time(cutoff),
                DELETE_BATCH);
    }

    private static Row read(ResultSet row) throws SQLException {
        return new Row(
                row.getLong("id"),
                new AuditEntry(
                        row.getObject("time", OffsetDateTime.class).toInstant(),
                        row.getString("subject"),
                        row.getString("role"),
                        row.getString("address"),
                        row.getString("method"),
                        row.getString("path"),
                        row.getString("namespace"),
                        row.getString("name"),
                        AuditOutcome.parse(row.getString("outcome")),
                        row.getObject("status", Integer.class)));
    }
}
