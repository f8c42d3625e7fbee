package dev.federation.server.runtime.loop;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.simple.JdbcClient;

@Timeout(180)
class DurabilityIT {
    private static final RunningServer SERVER = RunningServer.start("federation.retention=1s");

    private final Curl api = new Curl(SERVER);

    @AfterAll
    static void stop() {
        SERVER.close();
    }

    private static JdbcClient sql() {
        return SERVER.bean(JdbcClient.class);
    }

    private Curl.Reply submit(String cluster, String name, String manifest) {
        return api.put(
                "/namespaces/" + cluster + "/workloads/" + name + "?clusterSelector=federation.dev/cluster=" + cluster,
                manifest);
    }

    @Test
    void aRestartKeepsRegistrationsSnapshotsHoldsAndManifests() {
        String token = SocketAgent.tokenFor(SERVER, "kept");
        api.put(
                "/clusters/kept",
                "{\"labels\": {\"env\": \"ci\"}, \"taints\": [{\"key\": \"k\", \"effect\": \"PreferNoSchedule\"}]}");
        Delegation before;
        try (SocketAgent agent = new SocketAgent(SERVER, token).hello().sync(4, 2)) {
            submit("kept", "placed", bundle(pod("placed", 4), configMap("c", "a-plain-marker")));
            submit("kept", "waiting", pod("waiting", 4));
            before = agent.nextRun();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> sql().sql("select 1 from cluster_snapshot where cluster = 'kept'")
                            .query()
                            .optionalValue()
                            .isPresent());

            SERVER.restart();
        }

        assertThat(Stream.of("/state", "/nodes", "/used/cpu", "/labels/env", "/taints/0/key")
                        .map(api.get("/clusters/kept")::text))
                .containsExactly("Stale", "2", "4", "ci", "k");
        assertThat(sql().sql("select encode(documents, 'escape') from workload_manifest "
                                + "union all select state from workload")
                        .query(String.class)
                        .list())
                .noneMatch(stored -> stored.contains("a-plain-marker"));
        try (SocketAgent agent = new SocketAgent(SERVER, token).hello().sync(4, 2)) {
            assertThat(agent.nextRun()).isEqualTo(before);
            assertThat(api.get("/namespaces/kept/workloads").each("phase")).containsExactly("Placed", "Pending");
        }
    }

    @Test
    void aDecisionThatCannotBeCommittedIsNeverSentAndHoldsNothing() {
        String token = SocketAgent.tokenFor(SERVER, "failing");
        sql().sql("""
                create function refuse() returns trigger language plpgsql as 'begin raise serialization_failure; end';
                create trigger refuse before insert on workload
                for each row when (new.name = 'refused') execute function refuse()""").update();
        try (SocketAgent agent = new SocketAgent(SERVER, token).hello().sync(4)) {
            assertThat(submit("failing", "refused", pod("refused", 4)).status()).isEqualTo(503);

            assertThat(agent.refusal()).contains("reloading");
            assertThat(agent.unread()).noneMatch(ServerMessage.Run.class::isInstance);
        }
        try (SocketAgent agent = new SocketAgent(SERVER, token).hello().sync(4)) {
            // A workload that takes the whole node. A restarted server orders it once it has stopped waiting for other
            // members.
            submit("failing", "next", pod("next", 4));
            assertThat(agent.nextRun().objects().get(0).ref().name()).isEqualTo("next");
        }
    }

    @Test
    void aDamagedManifestCostsOnlyItsOwnWorkload() {
        String token = SocketAgent.tokenFor(SERVER, "damaged");
        try (SocketAgent agent = new SocketAgent(SERVER, token).hello().sync(4)) {
            submit("damaged", "bad", pod("bad", 1));
            submit("damaged", "good", pod("good", 1));
            sql().sql("update workload_manifest set documents = 'x' where workload = ?")
                    .param(agent.nextRun().attempt().workload())
                    .update();
            SERVER.restart();
        }

        try (SocketAgent agent = new SocketAgent(SERVER, token).hello().sync(4)) {
            assertThat(agent.nextRun().objects().get(0).ref().name()).isEqualTo("good");
        }
    }

    @Test
    void aFinishedWorkloadIsRemovedAfterItsRetention() {
        try (SocketAgent agent = SocketAgent.join(SERVER, "brief", 4)) {
            submit("brief", "p", pod("p", 1));
            Delegation delegation = agent.nextRun();
            agent.report(delegation, RunnableStatus.State.SUCCEEDED, 0, null);

            assertThat(agent.next(ServerMessage.Remove.class).attempt()).isEqualTo(delegation.attempt());
        }
    }

    @Test
    void aWorkloadKeepsItsNewestEventsWithOrWithoutARestart() {
        IntStream.range(0, 510).forEach(this::revise);
        assertThat(eventsOfTheRevised()).hasSize(500).anyMatch(message -> message.contains("510"));

        SERVER.restart();
        revise(510);
        assertThat(eventsOfTheRevised()).hasSize(500).anyMatch(message -> message.contains("511"));
    }

    private void revise(int content) {
        submit("eventful", "revised", configMap("c", "v" + content));
    }

    private static List<String> eventsOfTheRevised() {
        return sql().sql("select message from workload_event where workload = "
                        + "(select id from workload where name = 'revised') order by id")
                .query(String.class)
                .list();
    }
}
