package dev.federation.server.feature.checks;

import dev.federation.api.rest.CheckType;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.runtime.loop.LoopParticipant;
import dev.federation.server.store.database.Sql;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** The table of check definitions. */
@Component
@Order(LoopParticipant.CHECKS)
final class CheckStore implements LoopParticipant {
    private static final String SAVE = """
            insert into check_definition (namespace, name, type, required, edition, digest, settings)
            values (?, ?, ?, ?, ?, ?, ?)
            on conflict (namespace, name) do update set type = excluded.type, required = excluded.required,
                edition = excluded.edition, digest = excluded.digest, settings = excluded.settings""";

    private final JdbcTemplate jdbc;

    CheckStore(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public void restore(ControlPlane plane) {
        all().forEach(plane.checks()::restore);
    }

    @Override
    public void write(TurnChanges changes) {
        Sql.batch(
                jdbc,
                "delete from check_definition where namespace = ? and name = ?",
                changes.undefined(),
                (row, key) -> {
                    row.setString(1, key.namespace());
                    row.setString(2, key.name());
                });
        Sql.batch(jdbc, SAVE, changes.defined(), (row, definition) -> {
            row.setString(1, definition.namespace());
            row.setString(2, definition.rule().name());
            row.setString(3, definition.rule().type().toString());
            row.setBoolean(4, definition.rule().required());
            row.setObject(5, definition.rule().edition());
            row.setString(6, definition.digest());
            row.setBytes(7, Base64.getDecoder().decode(definition.settings()));
        });
    }

    /** Blocks. */
    List<CheckDefinition> all() {
        return select("true");
    }

    /** Blocks. */
    Optional<CheckDefinition> find(CheckDefinition.Key key) {
        return select("namespace = ? and name = ?", key.namespace(), key.name()).stream()
                .findFirst();
    }

    /** In the order of their names. Blocks. */
    List<CheckDefinition> list(String namespace, String after, int limit) {
        return select("namespace = ? and name > ? order by name limit ?", namespace, after, limit);
    }

    private List<CheckDefinition> select(String condition, Object... parameters) {
        return jdbc.query(
                "select * from check_definition where " + condition,
                (row, number) -> new CheckDefinition(
                        row.getString("namespace"),
                        new CheckRule(
                                row.getString("name"),
                                CheckType.parse(row.getString("type")),
                                row.getBoolean("required"),
                                row.getObject("edition", UUID.class)),
                        row.getString("digest"),
                        Base64.getEncoder().encodeToString(row.getBytes("settings"))),
                parameters);
    }
}
