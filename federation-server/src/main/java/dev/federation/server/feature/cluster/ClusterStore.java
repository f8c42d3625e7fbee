package dev.federation.server.feature.cluster;

import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.http.access.KnownClusters;
import dev.federation.server.runtime.loop.LoopParticipant;
import dev.federation.server.store.database.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** Stores registrations through JPA. Members' statuses change with every placement, so they go in JDBC batches. */
@Component
@Order(LoopParticipant.CLUSTERS)
final class ClusterStore implements LoopParticipant, KnownClusters {
    private static final String SAVE_STATUS = """
            insert into cluster_standing (cluster, uid, agent_version, last_seen, silent_millis, last_picked, offline)
            values (?, ?, ?, ?, ?, ?, ?)
            on conflict (cluster) do update set uid = excluded.uid, agent_version = excluded.agent_version,
                last_seen = excluded.last_seen, silent_millis = excluded.silent_millis,
                last_picked = excluded.last_picked, offline = excluded.offline""";

    private final ClusterRepository repository;
    private final JdbcTemplate jdbc;

    ClusterStore(ClusterRepository repository, JdbcTemplate jdbc) {
        this.repository = repository;
        this.jdbc = jdbc;
    }

    @Override
    public boolean exists(String name) {
        return repository.existsById(name);
    }

    @Override
    public void restore(ControlPlane plane) {
        Map<String, MemberStatus> statuses =
                jdbc.query("select * from cluster_standing", (row, number) -> status(row)).stream()
                        .collect(Collectors.toMap(MemberStatus::cluster, Function.identity()));
        for (StoredCluster stored : repository.findAll()) {
            Registration registration = stored.registration();
            plane.registry()
                    .restore(
                            registration,
                            statuses.getOrDefault(registration.name(), MemberStatus.unknown(registration.name())));
        }
    }

    @Override
    public void write(TurnChanges changes) {
        if (!changes.unregistered().isEmpty()) {
            repository.deleteAllByIdInBatch(changes.unregistered());
        }
        if (!changes.registered().isEmpty()) {
            repository.saveAllAndFlush(
                    changes.registered().stream().map(StoredCluster::new).toList());
        }
        Sql.batch(jdbc, SAVE_STATUS, changes.memberStatuses(), (row, status) -> {
            row.setString(1, status.cluster());
            row.setString(2, status.uid());
            row.setString(3, status.agentVersion());
            row.setObject(4, Sql.time(status.lastSeen()), Types.TIMESTAMP_WITH_TIMEZONE);
            row.setLong(5, status.silentFor().toMillis());
            row.setLong(6, status.lastPicked());
            row.setBoolean(7, status.offline());
        });
    }

    private static MemberStatus status(ResultSet row) throws SQLException {
        OffsetDateTime lastSeen = row.getObject("last_seen", OffsetDateTime.class);
        return new MemberStatus(
                row.getString("cluster"),
                row.getString("uid"),
                row.getString("agent_version"),
                lastSeen == null ? null : lastSeen.toInstant(),
                Duration.ofMillis(row.getLong("silent_millis")),
                row.getLong("last_picked"),
                row.getBoolean("offline"));
    }
}
