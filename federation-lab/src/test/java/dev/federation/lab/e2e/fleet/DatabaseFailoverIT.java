package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Agent;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.RealTime;
import dev.federation.lab.member.SimulatedMember;
import dev.federation.lab.process.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The old primary stays up, read-only, with the server's connections open. */
@Timeout(300)
class DatabaseFailoverIT {
    @ParameterizedTest
    @ValueSource(strings = {"one-address", "two-hosts"})
    void theServerFindsThePromotedReplicaAndHasLostNothing(String url, @TempDir Path files) throws IOException {
        Path logs = Directories.emptied(Path.of("target/logs/failover-" + url));
        List<Integer> behindTheAddress = new CopyOnWriteArrayList<>();
        try (PostgresServer old = new PostgresServer(List.of(), files.resolve("old"), logs.resolve("old.log"));
                PostgresServer replica = new PostgresServer(List.of(), files.resolve("new"), logs.resolve("new.log"));
                Balancer address = new Balancer(behindTheAddress);
                RealTime time = new RealTime()) {
            old.startEmpty();
            replica.startFollowing(old);
            old.sql("alter system set synchronous_standby_names = '*'", "select pg_reload_conf()");
            behindTheAddress.add(old.port);
            String hosts = url.equals("one-address")
                    ? address.url().getAuthority()
                    : "127.0.0.1:" + old.port + ",127.0.0.1:" + replica.port;
            SimulatedMember member = new SimulatedMember("east", time, Duration.ofMillis(100));
            member.addNode(Machine.named("east-1").cpu("8"));

            try (ProbedServer server = ProbedServer.on(hosts, logs.resolve("server.log"))) {
                server.awaitReady();
                try (Agent agent = server.join("east", member, server.admin.server())) {
                    server.runJob("before");
                    server.admin
                            .put("/namespaces/ci/workloads/queued", Manifests.job("queued", "64"))
                            .expect(201);

                    old.sql("alter system set default_transaction_read_only = on", "select pg_reload_conf()");
                    Fleet.eventually().until(() -> old.sql("show transaction_read_only"), "on"::equals);
                    server.admin.post("/tokens", "{\"role\": \"admin\"}").expect(503);
                    server.awaitUnready("read-only");
                    replica.sql("select pg_promote()");
                    behindTheAddress.set(0, replica.port);

                    server.awaitReady();
                    member.addNode(Machine.named("east-2").cpu("64"));
                    server.runJob("after");
                    server.admin.get("/namespaces/ci/workloads/before/wait").expect(200);
                    server.admin.get("/namespaces/ci/workloads/queued/wait").expect(200);
                    assertThat(server.complaints())
                            .filteredOn(line -> line.contains("ERROR"))
                            .singleElement()
                            .asString()
                            .contains("read-only");
                    assertThat(old.sql("select count(*) from pg_stat_activity where application_name like 'federation%'"
                                    + " and backend_start < now() - interval '1s'"))
                            .isEqualTo("0");
                }
            }
        }
    }
}
