package dev.federation.server.feature.namespace;

import dev.federation.api.facts.Resources;
import dev.federation.api.json.Json;
import dev.federation.api.label.Selectors;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.runtime.loop.LoopParticipant;
import dev.federation.server.store.database.Sql;
import java.util.List;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** Stores each namespace's quota, weight and cluster selector. Usage is derived from the workloads. */
@Component
@Order(LoopParticipant.CLUSTERS)
final class NamespaceStore implements LoopParticipant {
    private static final String SAVE = """
            insert into namespace (name, quota, weight, cluster_selector) values (?, ?::jsonb, ?, ?)
            on conflict (name) do update
            set quota = excluded.quota, weight = excluded.weight, cluster_selector = excluded.cluster_selector""";

    private final JdbcTemplate jdbc;

    NamespaceStore(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public void restore(ControlPlane plane) {
        all().forEach(plane.namespaces()::restore);
    }

    /** Blocks. */
    List<NamespaceTerms> all() {
        return jdbc.query(
                "select * from namespace",
                (row, number) -> new NamespaceTerms(
                        row.getString("name"),
                        Json.MAPPER.readValue(row.getString("quota"), Resources.class),
                        row.getInt("weight"),
                        Selectors.parse(row.getString("cluster_selector"))));
    }

    @Override
    public void write(TurnChanges changes) {
        Sql.batch(jdbc, SAVE, changes.namespaces(), (row, terms) -> {
            row.setString(1, terms.namespace());
            row.setString(2, Json.MAPPER.writeValueAsString(terms.quota()));
            row.setInt(3, terms.weight());
            row.setString(4, Selectors.format(terms.clusterSelector()));
        });
    }
}
