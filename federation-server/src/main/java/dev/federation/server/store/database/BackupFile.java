package dev.federation.server.store.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.postgresql.PGConnection;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * The format of a backup, which needs no pg_dump: the embedded PostgreSQL has none. It is a ZIP file of the schema's
 * version, each table in COPY's text format, and last the sequences. The schema itself is made by the migrations.
 */
final class BackupFile {
    private static final String VERSION = "federation-schema-version";
    private static final String TABLE = "tables/";
    private static final String SEQUENCES = "sequences";
    private static final int MAX_VERSION_BYTES = 32;

    /** Leaves out the tables that describe the schema and the running server. */
    private static final String TABLES = """
            select tablename from pg_tables
            where schemaname = 'public' and tablename not in ('flyway_schema_history', 'lease') order by 1""";

    private BackupFile() {}

    /** Writes one consistent state, whatever is committed meanwhile. */
    static void write(PostgresLogin database, OutputStream file) throws IOException, SQLException {
        try (Connection connection = database.connect();
                ZipOutputStream zip = new ZipOutputStream(file)) {
            JdbcClient jdbc = JdbcClient.create(new SingleConnectionDataSource(connection, true));
            jdbc.sql("begin isolation level repeatable read read only").update();
            zip.putNextEntry(new ZipEntry(VERSION));
            zip.write(jdbc.sql("select version from flyway_schema_history order by installed_rank desc limit 1")
                    .query(String.class)
                    .single()
                    .getBytes(UTF_8));
            PGConnection postgres = connection.unwrap(PGConnection.class);
            for (String table : tables(jdbc)) {
                zip.putNextEntry(new ZipEntry(TABLE + table));
                postgres.getCopyAPI().copyOut("copy " + postgres.escapeIdentifier(table) + " to stdout", zip);
            }
            zip.putNextEntry(new ZipEntry(SEQUENCES));
            postgres.getCopyAPI().copyOut("copy (select sequencename, last_value from pg_sequences) to stdout", zip);
        }
    }

    /** Fills an empty database. If this fails, the database is incomplete and must be discarded. */
    static void read(InputStream file, PostgresLogin empty) throws IOException, SQLException {
        try (Connection connection = empty.connect();
                ZipInputStream zip = new ZipInputStream(file)) {
            ZipEntry entry = zip.getNextEntry();
            if (entry == null || !entry.getName().equals(VERSION)) {
                throw new IOException("it was made neither by the backup command nor by pg_dump --format=custom");
            }
            String version = new String(zip.readNBytes(MAX_VERSION_BYTES), UTF_8);
            SchemaVersionCheck.refuseIfNewer(flyway(empty).load(), version);
            flyway(empty).target(version).load().migrate();

            JdbcClient jdbc = JdbcClient.create(new SingleConnectionDataSource(connection, true));
            PGConnection postgres = connection.unwrap(PGConnection.class);
            // Foreign keys go unchecked, so that tables can be filled in any order.
            jdbc.sql("set session_replication_role = replica").update();
            for (String table : tables(jdbc)) {
                requireNext(zip, TABLE + table);
                // A migration may have put rows there.
                jdbc.sql("delete from " + postgres.escapeIdentifier(table)).update();
                postgres.getCopyAPI().copyIn("copy " + postgres.escapeIdentifier(table) + " from stdin", zip);
            }
            requireNext(zip, SEQUENCES);
            jdbc.sql("create temporary table sequence_value (name text, value bigint)")
                    .update();
            postgres.getCopyAPI().copyIn("copy sequence_value from stdin", zip);
            jdbc.sql("select setval(name::regclass, value) from sequence_value")
                    .query()
                    .listOfRows();
        }
    }

    static FluentConfiguration flyway(PostgresLogin database) {
        return Flyway.configure().dataSource(database.url(), PostgresLogin.USER, database.password());
    }

    private static List<String> tables(JdbcClient jdbc) {
        return jdbc.sql(TABLES).query((row, number) -> row.getString(1)).list();
    }

    private static void requireNext(ZipInputStream zip, String name) throws IOException {
        ZipEntry entry = zip.getNextEntry();
        if (entry == null || !entry.getName().equals(name)) {
            throw new IOException("it is incomplete: " + name + " is missing");
        }
    }
}
