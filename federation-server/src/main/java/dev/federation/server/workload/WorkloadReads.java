package dev.federation.server.workload;

import dev.federation.api.rest.EventView;
import dev.federation.server.database.Sql;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.problem.ApiProblem;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads committed workloads, beside the loop. Every method blocks. */
@Component
public final class WorkloadReads {
    private final JdbcClient jdbc;
    private final JdbcTemplate template;

    /** A name's state at a version; null if it was deleted then. */
    record Version(long number, WorkloadKey key, @Nullable Workload workload) {}

    WorkloadReads(JdbcClient jdbc, JdbcTemplate template) {
        this.jdbc = jdbc;
        this.template = template;
    }

    static Workload workload(ResultSet row) throws SQLException {
        return StoredForm.read(row.getString("state"));
    }

    public Workload get(WorkloadKey key) {
        return find(key).orElseThrow(() -> ApiProblem.notFound("There is no workload " + key));
    }

    public Optional<Workload> find(WorkloadKey key) {
        return jdbc.sql("select state from workload where namespace = ? and name = ?")
                .params(key.namespace(), key.name())
                .query((row, number) -> workload(row))
                .optional();
    }

    /** In the order of their keys. */
    List<Workload> list(WorkloadFilter filter, WorkloadKey after, int limit) {
        List<Object> parameters = new ArrayList<>();
        List<String> parts = new ArrayList<>();
        for (String part : List.of("not settled", "settled")) {
            parts.add("(select namespace, name, state from workload where " + part + " and " + filter.sql(parameters)
                    + " and (namespace, name) > (?, ?) order by namespace, name limit ?)");
            parameters.addAll(List.of(after.namespace(), after.name(), limit));
        }
        parameters.add(limit);
        String query = String.join(" union all ", parts) + " order by namespace, name limit ?";
        return template.query(
                query,
                statement -> {
                    // Planned for these values: a plan for any would scan the history for a label that nothing has.
                    statement.unwrap(PGStatement.class).setPrepareThreshold(0);
                    new ArgumentPreparedStatementSetter(parameters.toArray()).setValues(statement);
                },
                (row, number) -> workload(row));
    }

    long lastVersion() {
        return jdbc.sql("select greatest(0, (select max(version) from workload), "
                        + "(select max(version) from workload_tombstone))")
                .query(Long.class)
                .single();
    }

    /** The workloads whose last change lies in the range, oldest change first; optionally with the deletions. */
    List<Version> changed(WorkloadFilter filter, boolean deletions, long after, long upTo, int limit) {
        List<Object> parameters = new ArrayList<>();
        String rows = "select version, namespace, name, state from workload where " + filter.sql(parameters);
        if (deletions) {
            rows += " union all select version, namespace, name, null from workload_tombstone where "
                    + filter.namespacesOnly().sql(parameters);
        }
        parameters.addAll(List.of(after, upTo, limit));
        return jdbc.sql("select * from (" + rows
                        + ") changed where version > ? and version <= ? order by version limit ?")
                .params(parameters)
                .query((row, number) -> new Version(
                        row.getLong("version"), key(row), row.getString("state") == null ? null : workload(row)))
                .list();
    }

    /** Oldest first, each under its id. */
    List<Map.Entry<Long, EventView>> events(UUID workload, long after, int limit) {
        return jdbc.sql("select * from workload_event where workload = ? and id > ? order by id limit ?")
                .params(workload, after, limit)
                .query((row, number) -> Map.entry(
                        row.getLong("id"),
                        new EventView(
                                row.getObject("at", OffsetDateTime.class).toInstant(),
                                row.getString("reason"),
                                row.getString("message"),
                                row.getString("cluster"))))
                .list();
    }

    List<WorkloadKey> idleBefore(Instant time, int limit) {
        return jdbc.sql("select namespace, name from workload where idle_since < ? order by idle_since limit ?")
                .param(Sql.time(time))
                .param(limit)
                .query((row, number) -> key(row))
                .list();
    }

    private static WorkloadKey key(ResultSet row) throws SQLException {
        return new WorkloadKey(row.getString("namespace"), row.getString("name"));
    }
}
