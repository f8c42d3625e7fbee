package dev.federation.server.feature.workload.storage;

import com.github.benmanes.caffeine.cache.Interner;
import dev.federation.api.rest.EventView;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.store.database.Sql;
import dev.federation.server.store.formats.StoredForm;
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
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads committed workloads, beside the loop. Every method blocks. */
@Component
public final class WorkloadReads {
    private static final int LIST_ROWS = 501;
    private static final int LIST_BYTES = 512 << 10;
    private static final int WATCH_ROWS = 128;
    private static final int WATCH_BYTES = 128 << 10;

    /** Cuts a query's rows off once their states pass a size. A stored value's length is known without reading it. */
    private static final String FIRST_BYTES = """
            select * from (
                select *, count(*) over () as found,
                    sum(coalesce(octet_length(state), 0)) over (order by %2$s)
                        - coalesce(octet_length(state), 0) as before
                from (%1$s) candidates) sized
            where before < %3$d order by %2$s""";

    private static final int SMALL_STATE_CHARS = 4 << 10;

    /** Parsing a larger state may take megabytes, so only one is parsed at a time. */
    private static final int LARGE_STATE_CHARS = 64 << 10;

    private static final Object LARGE_STATES = new Object();

    /** All who follow one workload's log hold one copy of it. */
    private static final Interner<Workload> SHARED = Interner.newWeakInterner();

    private final JdbcClient jdbc;
    private final JdbcTemplate template;

    /** A name's state at a version; null if it was deleted then. */
    public record Version(
            long number, WorkloadKey key, @Nullable Workload workload) {}

    /** The first rows of a result, as many as are safe to hold at once. */
    public record Batch<T>(List<T> rows, boolean hasMore) {}

    private static final class BatchReader<T> implements RowCallbackHandler {
        private final RowMapper<T> mapper;
        private final List<T> rows = new ArrayList<>();
        private int found;

        BatchReader(RowMapper<T> mapper) {
            this.mapper = mapper;
        }

        @Override
        public void processRow(ResultSet row) throws SQLException {
            found = row.getInt("found");
            rows.add(mapper.mapRow(row, rows.size()));
        }

        Batch<T> of(int limit) {
            return new Batch<>(rows, found == limit || rows.size() < found);
        }
    }

    WorkloadReads(JdbcClient jdbc, JdbcTemplate template) {
        this.jdbc = jdbc;
        this.template = template;
    }

    static Workload workload(ResultSet row) throws SQLException {
        String state = row.getString("state");
        if (state.length() <= LARGE_STATE_CHARS) {
            return state.length() <= SMALL_STATE_CHARS ? StoredForm.read(state) : SHARED.intern(StoredForm.read(state));
        }
        synchronized (LARGE_STATES) {
            return SHARED.intern(StoredForm.read(state));
        }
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
    public Batch<Workload> list(WorkloadFilter filter, WorkloadKey after, int atMost) {
        int limit = Math.min(atMost, LIST_ROWS);
        List<Object> parameters = new ArrayList<>();
        List<String> parts = new ArrayList<>();
        for (String part : List.of("not settled", "settled")) {
            parts.add("(select namespace, name, state from workload where " + part + " and " + filter.sql(parameters)
                    + " and (namespace, name) > (?, ?) order by namespace, name limit ?)");
            parameters.addAll(List.of(after.namespace(), after.name(), limit));
        }
        parameters.add(limit);
        String query = String.join(" union all ", parts) + " order by namespace, name limit ?";
        BatchReader<Workload> batch = new BatchReader<>((row, number) -> workload(row));
        template.query(
                FIRST_BYTES.formatted(query, "namespace, name", LIST_BYTES),
                statement -> {
                    // Planned for these values: a plan for any would scan the history for a label that nothing has.
                    statement.unwrap(PGStatement.class).setPrepareThreshold(0);
                    new ArgumentPreparedStatementSetter(parameters.toArray()).setValues(statement);
                },
                batch);
        return batch.of(limit);
    }

    public long lastVersion() {
        return jdbc.sql("select greatest((select version from expired_version), (select max(version) from workload), "
                        + "(select max(version) from workload_tombstone))")
                .query(Long.class)
                .single();
    }

    /** No deletion after this version has been forgotten. */
    public long expiredVersion() {
        return jdbc.sql("select version from expired_version").query(Long.class).single();
    }

    /** The workloads whose last change lies in the range, oldest change first; optionally with the deletions. */
    public Batch<Version> changed(WorkloadFilter filter, boolean deletions, long after, long upTo) {
        List<Object> parameters = new ArrayList<>();
        String rows = "select version, namespace, name, state from workload where " + filter.sql(parameters);
        if (deletions) {
            rows += " union all select version, namespace, name, null from workload_tombstone where "
                    + filter.namespacesOnly().sql(parameters);
        }
        parameters.addAll(List.of(after, upTo, WATCH_ROWS));
        String query =
                "select * from (" + rows + ") changed where version > ? and version <= ? order by version limit ?";
        BatchReader<Version> batch = new BatchReader<>((row, number) ->
                new Version(row.getLong("version"), key(row), row.getString("state") == null ? null : workload(row)));
        jdbc.sql(FIRST_BYTES.formatted(query, "version", WATCH_BYTES))
                .params(parameters)
                .query(batch);
        return batch.of(WATCH_ROWS);
    }

    /** Oldest first, each under its id. */
    public List<Map.Entry<Long, EventView>> events(UUID workload, long after, int limit) {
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
