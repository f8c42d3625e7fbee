package dev.federation.server.feature.snapshot;

import dev.federation.api.facts.Fact;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.runtime.lease.WriteFence;
import dev.federation.server.runtime.loop.LoopParticipant;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The table of snapshots. */
@Component
@Order(LoopParticipant.SNAPSHOTS)
final class SnapshotStore implements LoopParticipant {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotStore.class);

    private final JdbcClient jdbc;
    private final WriteFence fence;
    private final LimitSettings limits;

    SnapshotStore(JdbcClient jdbc, WriteFence fence, LimitSettings limits) {
        this.limits = limits;
        this.fence = fence;
        this.jdbc = jdbc;
    }

    /** Parses the snapshots on all cores, since the server places nothing until they are loaded. */
    @Override
    public void restore(ControlPlane plane) {
        List<Map.Entry<String, byte[]>> all = jdbc.sql("select cluster, facts from cluster_snapshot")
                .withFetchSize(1)
                .query((row, number) -> Map.entry(row.getString("cluster"), row.getBytes("facts")))
                .list();
        all.parallelStream()
                .flatMap(stored ->
                        read(stored.getKey(), stored.getValue())
                                .map(model -> Map.entry(stored.getKey(), model))
                                .stream())
                .toList()
                .forEach(read -> plane.snapshots().restore(read.getKey(), read.getValue()));
    }

    /** A snapshot that cannot be read does not stop the start: its agent will send a new one. */
    private Optional<ClusterModel> read(String cluster, byte[] facts) {
        try {
            return Optional.of(SnapshotFormat.read(facts, limits.snapshotMemoryBytes(), limits.agentMessageBytes()));
        } catch (IOException e) {
            LOG.warn("Passing over the stored snapshot of cluster {}: {}", cluster, e.getMessage());
            return Optional.empty();
        }
    }

    /** Does nothing if the cluster has been removed meanwhile. */
    void save(String cluster, List<Fact> facts) {
        byte[] stored = SnapshotFormat.write(facts);
        fence.run(() -> jdbc.sql("""
                insert into cluster_snapshot (cluster, facts, stored_at)
                select name, ?, now() from cluster where name = ?
                on conflict (cluster) do update set facts = excluded.facts, stored_at = excluded.stored_at
                """).params(stored, cluster).update());
    }
}
