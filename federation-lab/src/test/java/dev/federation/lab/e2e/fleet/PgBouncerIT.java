package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.federation.agent.Agent;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.RealTime;
import dev.federation.lab.member.SimulatedMember;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.Installed;
import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** In transaction mode, and in turns, so that a connection's next transaction gets another session. */
@Timeout(300)
class PgBouncerIT {
    private final Path logs = Directories.emptied(Path.of("target/logs/pgbouncer"));
    private final int port = Ports.free();
    private PostgresServer postgres;
    private Program pgbouncer;

    @TempDir
    Path files;

    @BeforeEach
    void startTheDatabaseAndItsPooler() throws IOException {
        Path debians = Path.of("/usr/sbin/pgbouncer");
        List<String> command = new ArrayList<>(PostgresServer.notAsRoot());
        command.add((Files.isExecutable(debians) ? debians : Installed.program("pgbouncer")).toString());
        postgres = new PostgresServer(List.of(), files.resolve("data"), logs.resolve("postgres.log"));
        postgres.startEmpty();
        Path users = Files.writeString(
                files.resolve("users"), "\"%s\" \"%s\"\n".formatted(PostgresServer.USER, PostgresServer.PASSWORD));
        command.add(Files.writeString(files.resolve("pgbouncer.ini"), """
                [databases]
                postgres = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = %s
                pool_mode = transaction
                default_pool_size = 5
                server_round_robin = 1
                """.formatted(postgres.port, port, users))
                .toString());
        Path log = logs.resolve("pgbouncer.log");
        pgbouncer = new Program("pgbouncer", command, log, Program.Orphaned.KILL);
        pgbouncer.start();
        pgbouncer.awaitReady(() -> contentOf(log.toFile()).contains("process up"));
    }

    @AfterEach
    void stop() {
        if (pgbouncer != null) {
            pgbouncer.kill();
        }
        if (postgres != null) {
            postgres.close();
        }
    }

    @Test
    void twoServersMigrateRunWorkAndHandOverAndOutliveADump() throws IOException {
        try (ProbedServer one = ProbedServer.on("127.0.0.1:" + port, logs.resolve("one.log"));
                ProbedServer other = ProbedServer.on("127.0.0.1:" + port, logs.resolve("other.log"));
                RealTime time = new RealTime()) {
            one.awaitReady();
            other.awaitReady();
            boolean oneLeads = one.log().stream().anyMatch(line -> line.contains("This server is active"));
            ProbedServer active = oneLeads ? one : other;
            ProbedServer standby = oneLeads ? other : one;
            Fleet.eventually()
                    .ignoreExceptions()
                    .until(() -> standby.admin.get("/clusters").status() == 200);
            SimulatedMember member = new SimulatedMember("east", time, Duration.ofMillis(100));
            member.addNode(Machine.named("east-1").cpu("8"));

            try (Agent agent = standby.join("east", member, standby.admin.server())) {
                // The driver would name a statement from its fifth use on.
                IntStream.range(0, 12).parallel().forEach(number -> runAndReadLog(standby, "job-" + number));
                active.stop();
                runAndReadLog(standby, "after-the-handover");
                assertThat(postgres.log()).doesNotContain("ERROR");

                postgres.run("pg_dump", "--port=" + port, "--format=custom", "--file=" + files.resolve("dump"));
                assertThat(postgres.run("pg_restore", "--data-only", "--table=workload", "--file=-", files + "/dump"))
                        .contains("after-the-handover");
                standby.runJob("after-the-dump");
                standby.awaitReady();
            }
        }
    }

    private static void runAndReadLog(ProbedServer server, String name) {
        server.runJob(name);
        assertThat(server.admin.text("/namespaces/ci/workloads/" + name + "/logs"))
                .contains("simulated");
    }
}
