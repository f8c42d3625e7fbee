package dev.federation.server.feature.workload.storage;

import static java.util.Objects.requireNonNullElseGet;

import dev.federation.api.json.Json;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.HistoryEntry;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.runtime.loop.LoopParticipant;
import dev.federation.server.store.database.Sql;
import dev.federation.server.store.formats.StoredForm;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The loop's side of the workload tables: a few batches a turn, however many workloads it changed. */
@Component
@Order(LoopParticipant.WORKLOADS)
final class WorkloadStore implements LoopParticipant {
    /** A workload keeps its newest events, up to this many. */
    private static final int MAX_EVENTS = 500;

    private static final String SAVE = """
            insert into workload (id, namespace, name, version, phase, clusters, labels, settled, idle_since, state)
            values (?, ?, ?, ?, ?, ?, ?::jsonb, ?, ?, ?)
            on conflict (id) do update set version = excluded.version, phase = excluded.phase,
                clusters = excluded.clusters, labels = excluded.labels, settled = excluded.settled,
                idle_since = excluded.idle_since, state = excluded.state,
                set_aside = null, missed_restore = false""";
    /** Settled workloads stay in the database, unless they are to be tried again. */
    private static final String LOAD = """
        select id, namespace, name, clusters, state, failure
        from workload left join workload_to_migrate using (id) where not settled
        union all
        select id, namespace, name, clusters, state, failure
        from (select id from workload where set_aside is not null union select id from workload_to_migrate) again
        join workload using (id) left join workload_to_migrate using (id) where settled""";

    /** A turn keeps this much of the states that it has prepared. The rest is worked out again as it is written. */
    private static final int PREPARED_CHARS = 2 << 20;

    private static final String ADD_TOMBSTONE = """
            insert into workload_tombstone (namespace, name, last_revision, version, kept_in) values (?, ?, ?, ?, ?)
            on conflict (namespace, name) do update
            set last_revision = excluded.last_revision, version = excluded.version, deleted_at = now(),
                kept_in = excluded.kept_in""";

    /**
     * A turn recalls any number of states up to this size, and larger ones until they add up to
     * {@link #LARGE_STATES_BYTES}.
     */
    private static final int SMALL_STATE_BYTES = 16 << 10;

    private static final int LARGE_STATES_BYTES = 512 << 10;

    private static final String RECALL = """
            select id, namespace, name, clusters, null as failure, kept_in, last_revision, left_out,
                case when not left_out then state end as state
            from (select asked.namespace, asked.name, workload.id, workload.clusters, workload.state,
                    tombstone.kept_in,
                coalesce(tombstone.last_revision, expired.last_revision) as last_revision,
                coalesce(octet_length(state) > %1$d
                    and sum(octet_length(state)) filter (where octet_length(state) > %1$d)
                    over (rows between unbounded preceding and 1 preceding) > %2$d, false) as left_out
            from unnest(?, ?) as asked (namespace, name)
            left join workload using (namespace, name)
            left join workload_tombstone tombstone using (namespace, name)
            left join expired_revision expired on expired.slot = name_slot(asked.namespace, asked.name)) found
            """.formatted(SMALL_STATE_BYTES, LARGE_STATES_BYTES);
    private static final String ADD_EVENT = """
            insert into workload_event (workload, at, reason, message, cluster, source) values (?, ?, ?, ?, ?, ?)
            on conflict do nothing""";
    private static final String TRIM_EVENTS = """
            delete from workload_event where workload = ?
            and id <= (select id from workload_event where workload = ? order by id desc offset %d limit 1)
            """.formatted(MAX_EVENTS);

    private final JdbcTemplate jdbc;
    private final WorkloadReads reads;

    /** For the unsettled workloads that were made since the last load, the most events that each can have. */
    private final Map<UUID, Integer> eventCounts = new HashMap<>();

    private final Map<UUID, Columns> prepared = new HashMap<>();
    private int preparedChars;

    /** The columns that are derived from a workload. */
    private record Columns(
            String phase,
            List<String> clusters,
            String labels,
            boolean settled,
            @Nullable Instant idleSince,
            String state) {

        static Columns of(Workload workload) {
            WorkloadView view = WorkloadViews.of(workload);
            return new Columns(
                    view.phase().toString(),
                    view.placements().stream().map(PlacementView::cluster).toList(),
                    Json.MAPPER.writeValueAsString(view.labels()),
                    workload.settled(),
                    workload.retainedSince().orElse(null),
                    StoredForm.write(workload));
        }
    }

    WorkloadStore(JdbcTemplate jdbc, WorkloadReads reads) {
        this.jdbc = jdbc;
        this.reads = reads;
    }

    @Override
    public void restore(ControlPlane plane) {
        eventCounts.clear();
        forgetPrepared();
        plane.workloads().restoreVersion(reads.lastVersion());
        RowCallbackHandler restore = row -> load(row, plane);
        JdbcClient.create(jdbc).sql(LOAD).withFetchSize(1000).query(restore);
    }

    @Override
    public Set<WorkloadKey> recall(Set<WorkloadKey> names, ControlPlane plane) {
        Set<WorkloadKey> leftOut = new HashSet<>();
        RowCallbackHandler restore = row -> {
            WorkloadKey key = new WorkloadKey(row.getString("namespace"), row.getString("name"));
            if (row.getBoolean("left_out")) {
                leftOut.add(key);
            } else if (row.getString("state") == null) {
                plane.workloads().restoreName(key, row.getInt("last_revision"));
                Optional.ofNullable(row.getString("kept_in"))
                        .ifPresent(cluster -> plane.workloads().restoreKept(key, cluster));
            } else {
                load(row, plane);
            }
        };
        jdbc.query(
                RECALL,
                restore,
                names.stream().map(WorkloadKey::namespace).toArray(String[]::new),
                names.stream().map(WorkloadKey::name).toArray(String[]::new));
        return leftOut;
    }

    private static void load(ResultSet row, ControlPlane plane) throws SQLException {
        String state = row.getString("state");
        String migrationFailure = row.getString("failure");
        plane.setAside()
                .load(
                        row.getObject("id", UUID.class),
                        new WorkloadKey(row.getString("namespace"), row.getString("name")),
                        Set.copyOf(List.of((String[]) row.getArray("clusters").getArray())),
                        () -> read(state, migrationFailure));
    }

    private static Workload read(String state, @Nullable String migrationFailure) {
        try {
            return WorkloadReads.workload(state);
        } catch (RuntimeException e) {
            throw migrationFailure == null
                    ? e
                    : new IllegalStateException("its row cannot be migrated: " + migrationFailure, e);
        }
    }

    @Override
    public void prepare(WorkloadChange change) {
        if (change.changesState()) {
            Columns columns = Columns.of(change.after());
            if (preparedChars < PREPARED_CHARS) {
                preparedChars += columns.state().length();
                prepared.put(change.after().id(), columns);
            }
        }
    }

    private void forgetPrepared() {
        prepared.clear();
        preparedChars = 0;
    }

    @Override
    public void write(TurnChanges changes) {
        List<WorkloadChange> kept =
                changes.workloads().stream().filter(change -> !change.gone()).toList();
        remove(changes.workloads().stream().filter(WorkloadChange::gone).toList());
        Sql.batch(jdbc, SAVE, kept.stream().filter(WorkloadChange::changesState).toList(), this::setWorkload);
        forgetPrepared();

        saveEvents(kept);
        changes.workloads().stream()
                .filter(change -> change.gone() || change.after().settled())
                .forEach(change -> eventCounts.remove(change.after().id()));
        changes.setAside().forEach(change -> eventCounts.remove(change.id()));
    }

    private void remove(List<WorkloadChange> gone) {
        Sql.batch(
                jdbc,
                "delete from workload where id = ?",
                gone,
                (row, change) -> row.setObject(1, change.after().id()));
        // One statement may not write a row twice, and a name can be deleted twice in a turn.
        Map<WorkloadKey, WorkloadChange> lastByName = new HashMap<>();
        gone.forEach(change -> lastByName.put(change.after().key(), change));
        Sql.batch(jdbc, ADD_TOMBSTONE, lastByName.values(), (row, change) -> {
            row.setString(1, change.after().key().namespace());
            row.setString(2, change.after().key().name());
            row.setInt(3, change.after().revision().number());
            row.setLong(4, change.version());
            row.setString(5, change.after().keepsObjectsIn().orElse(null));
        });
    }

    private void setWorkload(PreparedStatement row, WorkloadChange change) throws SQLException {
        Workload workload = change.after();
        row.setObject(1, workload.id());
        row.setString(2, workload.key().namespace());
        row.setString(3, workload.key().name());
        row.setLong(4, change.version());
        Columns columns = requireNonNullElseGet(prepared.get(workload.id()), () -> Columns.of(workload));
        row.setString(5, columns.phase());
        row.setObject(6, columns.clusters().toArray(String[]::new));
        row.setString(7, columns.labels());
        row.setBoolean(8, columns.settled());
        row.setObject(9, Sql.time(columns.idleSince()), Types.TIMESTAMP_WITH_TIMEZONE);
        row.setString(10, columns.state());
    }

    private void saveEvents(List<WorkloadChange> changes) {
        List<Map.Entry<UUID, HistoryEntry>> events = changes.stream()
                .flatMap(change -> change.history().stream()
                        .map(entry -> Map.entry(change.after().id(), entry)))
                .toList();
        Sql.batch(jdbc, ADD_EVENT, events, (row, event) -> {
            HistoryEntry entry = event.getValue();
            row.setObject(1, event.getKey());
            row.setObject(2, Sql.time(entry.at()));
            row.setString(3, Sql.text(entry.reason()));
            row.setString(4, Sql.text(entry.message()));
            row.setString(5, entry.cluster());
            row.setString(6, entry.source());
        });
        List<UUID> crowded = new ArrayList<>();
        for (WorkloadChange change : changes) {
            UUID id = change.after().id();
            if (change.before() == null) {
                eventCounts.put(id, 0);
            }
            Integer most = eventCounts.computeIfPresent(
                    id, (unused, count) -> count + change.history().size());
            if (!change.history().isEmpty() && (most == null || most > MAX_EVENTS)) {
                crowded.add(id);
            }
        }
        Sql.batch(jdbc, TRIM_EVENTS, crowded, (row, id) -> {
            row.setObject(1, id);
            row.setObject(2, id);
        });
    }
}
