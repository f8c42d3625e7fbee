package dev.federation.server.store.database;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(240)
class StoredTermsIT {
    private static final String WEB = "/namespaces/ci/workloads/web";

    @Test
    void quotasPoolsAndRevisionsOutliveARestart() {
        try (RunningServer server =
                RunningServer.start("federation.clusters.stale-after=10s", "federation.clusters.lost-after=11s")) {
            Curl api = new Curl(server);
            api.put("/namespaces/ci", "{\"quota\": {\"cpu\": \"6\"}, \"weight\": 2}");
            Curl.Reply declared = api.put("/clusters/east", """
                    {"scalableNodes": [{"labels": {"pool": "big"}, "allocatable": {"cpu": 8}, "count": 1}]}""");
            api.put(WEB, withImage(deployment("web", 1, 4), "v1"));
            api.put(WEB, withImage(deployment("web", 1, 4), "v2"));
            Curl.Reply history = api.get(WEB + "/revisions");

            server.restart();

            assertThat(api.get("/clusters/east")).extracting(Curl.Reply::body).isEqualTo(declared.body());
            assertThat(api.get(WEB + "/revisions")).isEqualTo(history);
            assertThat(api.post(WEB + "/rollback", "").text("/revision")).isEqualTo("3");
            try (SocketAgent agent = SocketAgent.join(server, "east", 1)) {
                assertThat(agent.nextRun().toString())
                        .as("on a node that is yet to come")
                        .contains("\"image\":\"v1\"");
            }
            assertThat(Stream.of("/quota/cpu", "/weight", "/usage/cpu").map(api.get("/namespaces/ci")::text))
                    .containsExactly("6", "2", "4");

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> api.get("/clusters/east").text("/state"), "Lost"::equals);
            assertThat(api.get("/clusters").each("message").get(0)).contains("failover is paused");
        }
    }
}
