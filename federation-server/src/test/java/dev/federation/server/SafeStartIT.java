package dev.federation.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.federation.server.support.RunningServer;
import dev.federation.server.support.ServerProcess;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the packaged server does when its operator has said nothing about the network, or has given the wrong key. */
class SafeStartIT {
    private final TestDatabase database = TestDatabase.fresh();

    @TempDir
    Path folder;

    @Test
    void withoutTlsOrAnAddressBothPortsAreBoundToLoopback() throws IOException {
        assumeThat(Path.of("/proc/net/tcp")).exists();
        try (ServerProcess server = start(List.of("server.address="))) {
            server.awaitUrl();

            List<String> ports = Pattern.compile("on port (\\d+)")
                    .matcher(server.output())
                    .results()
                    .map(match -> match.group(1))
                    .toList();
            assertThat(ports).hasSize(2);
            for (String port : ports) {
                assertThat(listeningOn(Integer.parseInt(port)))
                        .singleElement()
                        .asString()
                        .endsWith("0100007F");
            }
        }
    }

    /** The name leads to this test's own database, which has no TLS. */
    @Test
    void aDatabaseThatIsNotNamedAsLoopbackMustSpeakTls() throws IOException {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 db.test localhost\n");
        String url = database.url().replaceFirst("//[^:]+", "//db.test");
        TestDatabase named = new TestDatabase(url, database.username(), database.password());
        try (ServerProcess server = start(named, List.of(), "-Djdk.net.hosts.file=" + hosts)) {
            assertThat(server.awaitExit()).isEqualTo(1);
            assertThat(server.output()).contains("put sslmode=disable in");
        }
    }

    @Test
    void aServerWithTheWrongKeyDoesNotMigrateTheDatabase() throws IOException {
        Flyway.configure()
                .dataSource(database.url(), database.username(), database.password())
                .target("11")
                .load()
                .migrate();
        database.jdbc()
                .sql("insert into data_key values ('manifest', 1, ?)")
                .param(new byte[60])
                .update();
        String before = database.dump();

        try (ServerProcess server = start(List.of())) {
            assertThat(server.awaitExit()).isEqualTo(1);
            assertThat(server.output()).contains("cannot start: federation.encryption-key is not the key");
        }
        assertThat(database.dump()).isEqualTo(before);
    }

    private ServerProcess start(List<String> settings) throws IOException {
        return start(database, settings);
    }

    private ServerProcess start(TestDatabase on, List<String> settings, String... jvmOptions) throws IOException {
        List<String> all = new ArrayList<>(on.properties());
        all.add("federation.admin-token=" + UUID.randomUUID());
        all.add("federation.encryption-key=" + RunningServer.ENCRYPTION_KEY);
        all.addAll(settings);
        return new ServerProcess(folder, all, jvmOptions);
    }

    /** The local addresses of the listening sockets, in the kernel's notation. */
    private static List<String> listeningOn(int port) throws IOException {
        List<String> addresses = new ArrayList<>();
        for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                String[] columns = line.strip().split("\\s+");
                if (columns[1].endsWith(":%04X".formatted(port)) && columns[3].equals("0A")) {
                    addresses.add(columns[1].substring(0, columns[1].indexOf(':')));
                }
            }
        }
        return addresses;
    }
}
