package dev.federation.server.feature.workload.storage;

import dev.federation.api.json.Json;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.runtime.loop.LoopParticipant;
import dev.federation.server.store.database.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.stereotype.Component;

/** Marks the rows of workloads that are set aside, and shows those workloads from the columns beside their state. */
@Component
@Order(LoopParticipant.SET_ASIDE)
public final class SetAsideStore implements LoopParticipant {

    private static final Logger LOG = LoggerFactory.getLogger(SetAsideStore.class);

    private static final String MARK = "update workload set set_aside = ?, phase = 'Unknown', version = ? where id = ?";

    private static final String ADD_TOMBSTONE = """
        insert into workload_tombstone as tombstone (namespace, name, last_revision, version)
        select namespace, name, greatest(0,
                (select max(revision) from workload_manifest where workload = id),
                (select last_revision from expired_revision where slot = name_slot(namespace, name))), version
        from (values (?::uuid, ?, ?, ?)) deleted (id, namespace, name, version)
        on conflict (namespace, name) do update
        set last_revision = greatest(tombstone.last_revision, excluded.last_revision), version = excluded.version,
            deleted_at = now()""";

    private static final String SHOW = """
        select id, labels, clusters, revisions.latest, coalesce(revisions.first_at, now()) as created_at
        from workload, lateral (select max(revision) as latest, min(created_at) as first_at
            from workload_manifest where workload_manifest.workload = workload.id) revisions
        where namespace = ? and name = ?""";

    private final JdbcTemplate jdbc;
    private List<WorkloadReads.Version> written = List.of();

    SetAsideStore(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    /** What the last commit changed here, for watches. To be called on the loop. */
    public List<WorkloadReads.Version> written() {
        return written;
    }

    @Override
    public void restore(ControlPlane plane) {
        RowCallbackHandler retry =
                row -> plane.setAside().retry(row.getObject("id", UUID.class), row.getBoolean("missed_restore"));
        jdbc.query("select id, missed_restore from workload where set_aside is not null", retry);
    }

    @Override
    public void write(TurnChanges changes) {
        written = new ArrayList<>();
        for (SetAsideChange change : changes.setAside()) {
            WorkloadKey key = change.key();
            if (change.kind() == SetAsideChange.Kind.SET_ASIDE) {
                String cause = Sql.text(SetAsideChange.describe(change.cause()));
                jdbc.update(MARK, cause, change.version(), change.id());
                view(key, cause).ifPresent(view -> written.add(new WorkloadReads.Version(change.version(), key, view)));
            } else if (change.kind() == SetAsideChange.Kind.DELETED) {
                jdbc.update(ADD_TOMBSTONE, change.id(), key.namespace(), key.name(), change.version());
                jdbc.update("delete from workload where id = ?", change.id());
                written.add(new WorkloadReads.Version(change.version(), key, null));
            }
        }
        if (changes.restoreEvidence() != null) {
            jdbc.update("update workload set missed_restore = true where set_aside is not null");
        }
    }

    @Override
    public void committed(TurnChanges changes) {
        for (SetAsideChange change : changes.setAside()) {
            if (change.kind() != SetAsideChange.Kind.DELETED) {
                LOG.atError()
                        .addKeyValue("namespace", change.key().namespace())
                        .addKeyValue("workload", change.key().name())
                        .setCause(change.cause())
                        .log(
                                "Workload {} {}",
                                change.key(),
                                change.kind() == SetAsideChange.Kind.SET_ASIDE ? "is set aside" : "cannot be stored");
            }
        }
    }

    /** Empty if the row is gone. Each placement shows only its cluster, since the rest is in the stored state. */
    Optional<WorkloadView> view(WorkloadKey key, String cause) {
        return jdbc.query(SHOW, (row, number) -> view(row, key, cause), key.namespace(), key.name()).stream()
                .findFirst();
    }

    private static WorkloadView view(ResultSet row, WorkloadKey key, String cause) throws SQLException {
        Map<String, String> labels = new TreeMap<>();
        Json.MAPPER.readTree(row.getString("labels")).forEachEntry((name, value) -> labels.put(name, value.asString()));
        List<PlacementView> placements = Stream.of(
                        (String[]) row.getArray("clusters").getArray())
                .map(cluster -> new PlacementView(cluster, 0, 0, 0, 0, null, null, List.of()))
                .toList();
        return new WorkloadView(
                key.namespace(),
                key.name(),
                row.getObject("id", UUID.class),
                row.getInt("latest"),
                labels,
                Phase.UNKNOWN,
                false,
                0,
                0,
                null,
                SetAsideChange.REASON,
                SetAsideChange.message(cause),
                row.getObject("created_at", OffsetDateTime.class).toInstant(),
                null,
                List.of(),
                null,
                placements,
                null);
    }
}
