package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.federation.lab.process.Command;
import dev.federation.lab.process.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class FullDiskIT {
    private static final String WORKLOADS = "/namespaces/ci/workloads/";
    private static final String FULL = "disk is full";

    /** Goes on to new WAL files, of which a few may exist already. */
    private static final String GROW_THE_WAL = """
            do $$ begin for n in 1..20 loop
                perform pg_logical_emit_message(true, 'test', 'x'), pg_switch_wal();
            end loop; end $$""";

    @Test
    void anExternalDatabaseThatIsFullAndThenPanicsIsReportedOnceAndUsedAgain() throws IOException {
        Path logs = Directories.emptied(Path.of("target/logs/full-disk-external"));
        try (SmallDisk disk = new SmallDisk(logs.resolve("disk.log"));
                PostgresServer postgres = new PostgresServer(
                        disk.launcher(), disk.mountPoint.resolve("data"), logs.resolve("postgres.log"))) {
            postgres.startEmpty();
            try (ProbedServer server = ProbedServer.on("127.0.0.1:" + postgres.port, logs.resolve("server.log"))) {
                server.awaitReady();
                server.admin.put(WORKLOADS + "before", large("before")).expect(201);
                int earlier = server.complaints().size();

                disk.fill();
                assertThat(server.admin
                                .put(WORKLOADS + "during", large("during"))
                                .expect(503)
                                .path("detail")
                                .asString())
                        .contains(FULL);
                Fleet.eventually().until(() -> postgres.log().split("No space left").length > 4);
                server.awaitUnready(FULL);
                try (Command psql = postgres.begin("psql", "--port=" + postgres.port, "--command=" + GROW_THE_WAL)) {
                    Fleet.eventually().until(() -> postgres.log().contains("PANIC") && !postgres.isRunning());
                }
                server.awaitUnready(FULL);
                disk.makeRoom();
                postgres.start();

                takesWorkAgain(server);
                assertThat(server.complaints().stream().skip(earlier))
                        .singleElement()
                        .asString()
                        .contains(FULL);
            }
        }
    }

    @Test
    void theEmbeddedDatabaseIsStartedAgainOnceThereIsRoom() throws IOException {
        Path logs = Directories.emptied(Path.of("target/logs/full-disk-embedded"));
        try (SmallDisk disk = new SmallDisk(logs.resolve("disk.log"));
                ProbedServer server =
                        ProbedServer.embedded(disk.launcher(), disk.mountPoint, logs.resolve("server.log"))) {
            server.awaitReady();
            server.admin.put(WORKLOADS + "before", large("before")).expect(201);
            int earlier = server.complaints().size();
            Path status = disk.fromOutside("postgres/postmaster.pid");
            List<String> psql =
                    new ArrayList<>(List.of(PostgresTools.find().resolve("psql").toString(), "--host=127.0.0.1"));
            psql.addAll(List.of(
                    "--port=" + Files.readAllLines(status).get(3), "-U", "federation", "-c", GROW_THE_WAL, "postgres"));
            String password =
                    contentOf(disk.fromOutside("postgres-password").toFile()).strip();

            disk.fill();
            server.awaitUnready(FULL);
            assertThat(Command.run(2, Map.of("PGPASSWORD", password), psql)).contains("PANIC");
            Fleet.eventually().until(() -> server.log().stream().anyMatch(line -> line.contains("Cannot start")));
            server.awaitUnready(FULL);
            disk.makeRoom();

            takesWorkAgain(server);
            assertThat(server.complaints().stream().skip(earlier))
                    .satisfiesExactly(
                            line -> assertThat(line).contains(FULL),
                            line -> assertThat(line).contains("has ended"),
                            line -> assertThat(line).contains("Cannot start"));
        }
    }

    private static void takesWorkAgain(ProbedServer server) {
        server.awaitReady();
        Fleet.eventually()
                .ignoreExceptions()
                .until(() ->
                        server.admin.put(WORKLOADS + "after", large("after")).status() / 100 == 2);
        server.admin.get(WORKLOADS + "before").expect(200);
    }

    /** It fits in no page that exists. */
    private static String large(String name) {
        byte[] noise = new byte[200_000];
        new Random().nextBytes(noise);
        return Manifests.job(name, "1")
                + Manifests.configMap(name, "x" + Base64.getUrlEncoder().encodeToString(noise));
    }
}
