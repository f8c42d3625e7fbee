package dev.federation.server.support;

import dev.federation.server.ops.settings.DataDirectory;
import dev.federation.server.store.database.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.springframework.boot.SpringApplication;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** An empty database on this JVM's one PostgreSQL, which is a container where Docker runs and else embedded. */
public record TestDatabase(String url, String username, String password) {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final TestDatabase MAINTENANCE =
            DockerClientFactory.instance().isDockerAvailable() ? container() : embedded();

    public static TestDatabase fresh() {
        String name = "test" + COUNT.incrementAndGet();
        MAINTENANCE.jdbc().sql("create database " + name).update();
        String url = MAINTENANCE.url.substring(0, MAINTENANCE.url.lastIndexOf('/') + 1) + name;
        return new TestDatabase(url, MAINTENANCE.username, MAINTENANCE.password);
    }

    public JdbcClient jdbc() {
        return JdbcClient.create(new DriverManagerDataSource(url, username, password));
    }

    /** The settings that point a server at this database. */
    public List<String> properties() {
        return List.of(
                "spring.datasource.url=" + url,
                "spring.datasource.username=" + username,
                "spring.datasource.password=" + password);
    }

    /** Drops every connection and refuses new ones, until {@link #comeBack()}. */
    public void goAway() {
        MAINTENANCE
                .jdbc()
                .sql("alter database " + name() + " allow_connections false")
                .update();
        MAINTENANCE
                .jdbc()
                .sql("select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = ?")
                .param(name())
                .query()
                .listOfRows();
    }

    public void comeBack() {
        MAINTENANCE
                .jdbc()
                .sql("alter database " + name() + " allow_connections true")
                .update();
    }

    private String name() {
        return url.substring(url.lastIndexOf('/') + 1);
    }

    private static TestDatabase container() {
        PostgreSQLContainer container = new PostgreSQLContainer("postgres:17");
        container.start();
        return new TestDatabase(container.getJdbcUrl(), container.getUsername(), container.getPassword());
    }

    private static TestDatabase embedded() {
        try {
            DataDirectory directory = DataDirectory.open(Files.createTempDirectory("federation-test"));
            EmbeddedPostgres postgres = EmbeddedPostgres.start(directory);
            // Spring runs these handlers after it has closed the servers that are still open.
            SpringApplication.getShutdownHandlers().add(() -> remove(postgres, directory));
            return new TestDatabase(postgres.getJdbcUrl(), postgres.getUsername(), postgres.getPassword());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void remove(EmbeddedPostgres postgres, DataDirectory directory) {
        try (directory) {
            postgres.close();
            FileSystemUtils.deleteRecursively(directory.root());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every row of every table, as text. Bytes are in hex. */
    public String dump() {
        JdbcClient jdbc = jdbc();
        return jdbc
                .sql("select tablename from pg_tables where schemaname = 'public'")
                .query(String.class)
                .list()
                .stream()
                .flatMap(table -> jdbc.sql("select t::text from " + table + " t").query(String.class).list().stream())
                .collect(Collectors.joining("\n"));
    }
}
