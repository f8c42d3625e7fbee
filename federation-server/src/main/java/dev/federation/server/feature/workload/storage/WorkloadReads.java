package dev.federation.server.feature.workload.storage;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Interner;
import dev.federation.api.rest.EventView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WorkloadViews;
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
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads committed workloads, outside the loop. Every method blocks. */
@Component
public final class WorkloadReads {
    private static final String COLUMNS = "version, namespace, name, state, set_aside";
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

    /** Lets all readers of one workload's log share one copy of the workload. */
    private static final Interner<Workload> SHARED = Interner.newWeakInterner();

    private final JdbcClient jdbc;
    private final JdbcTemplate template;
    private final SetAsideStore setAside;

    /** A workload at one version. The view is null if that version deleted it. */
    public record Version(
            long number, WorkloadKey key, @Nullable WorkloadView view) {}

    /** A row has a workload and its view, or the cause for which it is set aside. A tombstone has neither. */
    private record Found(
            long version,
            WorkloadKey key,
            @Nullable Workload workload,
            @Nullable WorkloadView view,
            @Nullable String setAside) {

        /** A row that cannot be read is shown as set aside even before the loop has met it. */
        static Found of(ResultSet row) throws SQLException {
            long version = row.getLong("version");
            WorkloadKey key = WorkloadReads.key(row);
            String state = row.getString("state");
            String cause = row.getString("set_aside");
            if (state == null || cause != null) {
                return new Found(version, key, null, null, cause);
            }
            try {
                Workload workload = WorkloadReads.workload(state);
                return new Found(version, key, workload, WorkloadViews.of(workload), null);
            } catch (RuntimeException | StackOverflowError e) {
                return new Found(version, key, null, null, SetAsideChange.describe(e));
            }
        }
    }

    /** The first rows of a result, as many as are safe to hold at once. */
    public record Batch<T>(List<T> rows, boolean hasMore) {}

    private static final class BatchReader implements RowCallbackHandler {
        private final List<Found> rows = new ArrayList<>();
        private int found;

        @Override
        public void processRow(ResultSet row) throws SQLException {
            found = row.getInt("found");
            rows.add(Found.of(row));
        }

        <T> Batch<T> of(int limit, Function<Found, Stream<T>> shown) {
            return new Batch<>(rows.stream().flatMap(shown).toList(), found == limit || rows.size() < found);
        }
    }

    WorkloadReads(JdbcClient jdbc, JdbcTemplate template, SetAsideStore setAside) {
        this.jdbc = jdbc;
        this.template = template;
        this.setAside = setAside;
    }

    static Workload workload(String state) {
        if (state.length() <= LARGE_STATE_CHARS) {
            return state.length() <= SMALL_STATE_CHARS ? StoredForm.read(state) : SHARED.intern(StoredForm.read(state));
        }
        synchronized (LARGE_STATES) {
            return SHARED.intern(StoredForm.read(state));
        }
    }

    /** Refused if the workload is set aside. */
    public Workload get(WorkloadKey key) {
        return unlessSetAside(require(key));
    }

    /** Empty if the workload is set aside. */
    public Optional<Workload> getUnlessSetAside(WorkloadKey key) {
        return Optional.ofNullable(require(key).workload());
    }

    /** Empty if the workload is gone. Refused if it is set aside. */
    public Optional<Workload> find(WorkloadKey key) {
        return row(key).map(WorkloadReads::unlessSetAside);
    }

    private static Workload unlessSetAside(Found found) {
        if (found.workload() == null) {
            throw ApiProblem.conflict(SetAsideChange.refusal(found.key(), requireNonNull(found.setAside())));
        }
        return found.workload();
    }

    public WorkloadView view(WorkloadKey key) {
        return findView(key).orElseThrow(() -> notFound(key));
    }

    public Optional<WorkloadView> findView(WorkloadKey key) {
        return row(key).flatMap(this::view);
    }

    public static ApiProblem notFound(WorkloadKey key) {
        return ApiProblem.notFound("There is no workload " + key);
    }

    private Found require(WorkloadKey key) {
        return row(key).orElseThrow(() -> notFound(key));
    }

    /** To be called after the query has ended, since it may need a connection. */
    private Optional<WorkloadView> view(Found found) {
        return found.setAside() == null
                ? Optional.ofNullable(found.view())
                : setAside.view(found.key(), found.setAside());
    }

    private Optional<Found> row(WorkloadKey key) {
        return jdbc.sql("select " + COLUMNS + " from workload where namespace = ? and name = ?")
                .params(key.namespace(), key.name())
                .query((row, number) -> Found.of(row))
                .optional();
    }

    /** In the order of their keys. */
    public Batch<WorkloadView> list(WorkloadFilter filter, WorkloadKey after, int atMost) {
        int limit = Math.min(atMost, LIST_ROWS);
        List<Object> parameters = new ArrayList<>();
        List<String> parts = new ArrayList<>();
        for (String part : List.of("not settled", "settled")) {
            parts.add("(select " + COLUMNS + " from workload where " + part + " and " + filter.sql(parameters)
                    + " and (namespace, name) > (?, ?) order by namespace, name limit ?)");
            parameters.addAll(List.of(after.namespace(), after.name(), limit));
        }
        parameters.add(limit);
        String query = String.join(" union all ", parts) + " order by namespace, name limit ?";
        BatchReader batch = new BatchReader();
        template.query(
                FIRST_BYTES.formatted(query, "namespace, name", LIST_BYTES),
                statement -> {
                    // Forces a custom plan. A generic one would scan all settled rows for a label that none has.
                    statement.unwrap(PGStatement.class).setPrepareThreshold(0);
                    new ArgumentPreparedStatementSetter(parameters.toArray()).setValues(statement);
                },
                batch);
        return batch.of(limit, found -> view(found).stream());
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
        String rows = "select " + COLUMNS + " from workload where " + filter.sql(parameters);
        if (deletions) {
            rows += " union all select version, namespace, name, null, null from workload_tombstone where "
                    + filter.namespacesOnly().sql(parameters);
        }
        parameters.addAll(List.of(after, upTo, WATCH_ROWS));
        String query =
                "select * from (" + rows + ") changed where version > ? and version <= ? order by version limit ?";
        BatchReader batch = new BatchReader();
        jdbc.sql(FIRST_BYTES.formatted(query, "version", WATCH_BYTES))
                .params(parameters)
                .query(batch);
        return batch.of(
                WATCH_ROWS,
                found -> Stream.of(
                        new Version(found.version(), found.key(), view(found).orElse(null))));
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
        return jdbc.sql("select namespace, name from workload where idle_since < ? and set_aside is null"
                        + " order by idle_since limit ?")
                .param(Sql.time(time))
                .param(limit)
                .query((row, number) -> key(row))
                .list();
    }

    private static WorkloadKey key(ResultSet row) throws SQLException {
        return new WorkloadKey(row.getString("namespace"), row.getString("name"));
    }
}
