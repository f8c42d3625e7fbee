package dev.federation.server.release;

import dev.federation.api.json.Json;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.DigestUtils;
import tools.jackson.databind.JsonNode;

/**
 * A database as JSON, which needs no pg_dump of the right version. Its schema is that of its migrations.
 *
 * @param migrations the digest of each, by file name
 */
record DatabaseDump(
        String schema, Map<String, String> migrations, Map<String, Long> sequences, Map<String, JsonNode> tables) {

    static DatabaseDump of(TestDatabase database) throws IOException {
        JdbcClient jdbc = database.jdbc();
        Map<String, String> migrations = new TreeMap<>();
        for (String script : jdbc.sql("select script from flyway_schema_history")
                .query(String.class)
                .list()) {
            migrations.put(script, digestOf(script));
        }
        Map<String, Long> sequences = new TreeMap<>();
        jdbc.sql("select sequencename, last_value from pg_sequences where last_value is not null")
                .query(row -> {
                    sequences.put(row.getString(1), row.getLong(2));
                });
        Map<String, JsonNode> tables = new TreeMap<>();
        // These say where the database was. Without them it opens as after an upgrade in place.
        jdbc.sql("select tablename from pg_tables where schemaname = 'public' and tablename !~ ?")
                .param("^(flyway_schema_history|origin)$")
                .query(String.class)
                .list()
                .forEach(table -> tables.put(table, rows(jdbc, table)));
        String schema = jdbc.sql("select version from flyway_schema_history order by installed_rank desc limit 1")
                .query(String.class)
                .single();
        return new DatabaseDump(schema, migrations, sequences, tables);
    }

    /** Whatever line ends the checkout has. */
    static String digestOf(String migration) throws IOException {
        Path file = Release.REPOSITORY.resolve("db").resolve(migration);
        return DigestUtils.md5DigestAsHex(
                String.join("\n", Files.readAllLines(file)).getBytes(StandardCharsets.UTF_8));
    }

    /** A database as its release left it, with none of the later migrations. */
    TestDatabase restore() {
        TestDatabase database = TestDatabase.fresh();
        flyway(database).target(schema).load().migrate();
        try (SingleConnectionDataSource connection =
                new SingleConnectionDataSource(database.url(), database.username(), database.password(), true)) {
            JdbcClient jdbc = JdbcClient.create(connection);
            // Foreign keys go unchecked, so that tables can be filled in any order.
            jdbc.sql("set session_replication_role = replica").update();
            tables.forEach((table, rows) -> {
                jdbc.sql("delete from " + table).update();
                jdbc.sql("insert into %1$s overriding system value".formatted(table)
                                + " select * from json_populate_recordset(null::%s, ?::json)".formatted(table))
                        .param(rows.toString())
                        .update();
            });
            sequences.forEach((name, value) -> jdbc.sql("select setval(?::regclass, ?)")
                    .params(name, value)
                    .query()
                    .listOfRows());
        }
        return database;
    }

    static FluentConfiguration flyway(TestDatabase database) {
        return Flyway.configure().dataSource(database.url(), database.username(), database.password());
    }

    private static JsonNode rows(JdbcClient jdbc, String table) {
        return Json.MAPPER.readTree(jdbc.sql("select coalesce(json_agg(t), '[]')::text from " + table + " t")
                .query(String.class)
                .single());
    }
}
