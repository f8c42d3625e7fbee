package dev.federation.server.feature.workload.storage;

import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(240)
class RetentionIT {
    private static final int MORE_THAN_A_BATCH = WorkloadRetention.BATCH + 1;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final TestDatabase database = TestDatabase.fresh();

    @Test
    void olderWorkloadsThatARestoreHoldsStayAndKeepNoOtherFromExpiring() {
        try (RunningServer server = RunningServer.start(database, "federation.clusters.stale-after=4m")) {
            finishWithoutCleaningUp(server, "held");
            cancelUnplaced(server, "expired");
        }
        database.jdbc().sql("delete from origin").update();

        try (RunningServer server = RunningServer.start(database, "federation.retention=1s")) {
            await().atMost(PATIENCE).until(() -> phases(server, "expired").isEmpty());
            assertThat(phases(server, "held")).hasSize(MORE_THAN_A_BATCH).doesNotContain("Deleting");
        }
    }

    private static void finishWithoutCleaningUp(RunningServer server, String namespace) {
        Curl api = new Curl(server);
        try (SocketAgent agent = SocketAgent.join(server, "east", 4)) {
            for (int i = 0; i < MORE_THAN_A_BATCH; i++) {
                api.put(workloads(namespace) + "/p" + i, pod("p" + i, 1));
                agent.report(agent.nextRun(), RunnableStatus.State.SUCCEEDED, 0, null);
            }
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(phases(server, namespace)).containsOnly("Succeeded"));
        }
    }

    private static void cancelUnplaced(RunningServer server, String namespace) {
        Curl api = new Curl(server);
        for (int i = 0; i < MORE_THAN_A_BATCH; i++) {
            api.put(workloads(namespace) + "/p" + i, pod("p" + i, 64));
            api.post(workloads(namespace) + "/p" + i + "/cancel", "");
        }
        assertThat(phases(server, namespace)).hasSize(MORE_THAN_A_BATCH).containsOnly("Failed");
    }

    private static List<String> phases(RunningServer server, String namespace) {
        Curl.Reply reply = new Curl(server).get(workloads(namespace) + "?limit=" + MORE_THAN_A_BATCH);
        assertThat(reply.status()).isEqualTo(200);
        return reply.each("phase");
    }

    private static String workloads(String namespace) {
        return "/namespaces/" + namespace + "/workloads";
    }
}
